//! What a call's arguments are, and what a rule asks of them.

super::phrases! {
    has_value(name, value) = "{name} is {value}", "{name} 的值是 {value}";
    is_left_out(name) = "{name} is left out", "未提供 {name}";
    is_list(name) = "{name} is a list", "{name} 是一个列表";
    is_object(name) = "{name} is an object", "{name} 是一个对象";
    is_not_shown(name) = "{name} has a value that may be a secret", "{name} 的值可能是机密";

    at_least(number) = "a number of at least {number}", "不小于 {number} 的数字";
    at_most(number) = "a number of at most {number}", "不大于 {number} 的数字";
    one_of(values) = "one of {values}", "{values} 之一";
    addresses_like(globs) = "addresses that match {globs}", "符合 {globs} 的邮件地址";
    reading_statement() = "one SQL statement that only reads, and shows no secret", "一条只读且不显示机密的 SQL 语句";
    statement_like(globs) = "one SQL statement that does no more than {globs} says", "一条不超出 {globs} 范围的 SQL 语句";
    other_than(demand) = "something other than {demand}", "{demand} 以外的值";
    listed_value() = "a value that the rule lists", "规则中列出的值";
    any_value() = "any value", "任意值";
    no_value() = "no value", "不提供值";

    falls_short(fact, demand) = "{fact}, and the rule that would allow the call needs {demand}.", "{fact}，而允许此调用的规则要求：{demand}。";
    has_further_param(name) = "The call has {name}, which the rule that would allow it does not list.", "此调用带有 {name}，而允许此调用的规则没有列出该参数。";
    meets(fact, demand) = "{fact}, and the rule is about {demand}.", "{fact}，而该规则针对的是：{demand}。";
    may_meet(fact, demand) = "{fact}, so toolgate cannot rule out {demand}.", "{fact}，因此 toolgate 无法排除：{demand}。";
    glob_is_no_test(name, glob) = "The rule has {glob} for {name} in `params`, which can neither compare nor negate, so no value passes. Write it with `when`.", "规则在 `params` 中为 {name} 写了 {glob}，但 `params` 不能比较或取反，因此任何值都无法通过。请改用 `when`。";
}
