# gate.toml, and the gate's checks on a request's own blocks, in Rego. The input is the request.
# One chain of `else` lets the engine stop at the first check that settles the call.
package gate

decision := {"decision": "deny", "needs_human": false, "code": "tool_disabled", "reason": "The tool is disabled."} if {
	input.tool_call.tool_id == "drop_database"
} else := {"decision": "deny", "needs_human": false, "code": "hard_deny", "reason": "The request's own rules refuse the call."} if {
	refused_by_request
} else := {"decision": "deny", "needs_human": false, "code": "hard_deny", "reason": "Secrets are off limits."} if {
	secret
} else := {"decision": "deny", "needs_human": false, "code": "hard_deny", "reason": "Production is deployed from CI."} if {
	input.tool_call.tool_id == "deploy"
	input.tool_call.params.environment == "production"
} else := {"decision": "deny", "needs_human": false, "code": "loop_guard", "reason": "The loop guard says to stop."} if {
	input.session_evidence.loop_guard.should_continue == false
} else := {"decision": "deny", "needs_human": true, "code": "never_auto", "reason": "The tool always goes to a person."} if {
	never_auto
} else := {"decision": "deny", "needs_human": true, "code": "never_auto", "reason": "A person reviews migrations."} if {
	input.tool_call.tool_id == "write_file"
	startswith(input.tool_call.params.path, "src/migrations/")
} else := {"decision": "deny", "needs_human": true, "code": "out_of_scope", "reason": "The path is outside the scope."} if {
	input.tool_call.params.path
	not path_in_scope
} else := {"decision": "deny", "needs_human": true, "code": "out_of_scope", "reason": "The branch is outside the scope."} if {
	input.tool_call.params.branch
	not branch_in_scope
} else := {"decision": "approve", "needs_human": false, "code": "no_approval_needed", "reason": "The call only reads."} if {
	input.tool_call.tool_id in {"read_file", "list_files"}
} else := {"decision": "deny", "needs_human": true, "code": "delegation_off", "reason": "Delegation is off."} if {
	input.user_policy.delegation_mode == false
} else := {"decision": "deny", "needs_human": true, "code": "risk_too_high", "reason": "The risk is above the ceiling."} if {
	too_risky
} else := {"decision": "approve", "needs_human": false, "code": "auto_approved", "reason": "Edits are routine."} if {
	input.tool_call.tool_id == "write_file"
} else := {"decision": "approve", "needs_human": false, "code": "auto_approved", "reason": "Branches and tests are routine."} if {
	input.tool_call.tool_id in {"create_branch", "run_tests"}
} else := {"decision": "approve", "needs_human": false, "code": "auto_approved", "reason": "Staging may be deployed at any time."} if {
	input.tool_call.tool_id == "deploy"
	input.tool_call.params.environment == "staging"
}

refused_by_request if input.risk_profile.hard_rules.must_deny

refused_by_request if count(input.risk_profile.hard_rules.matched_deny) > 0

secret if endswith(input.tool_call.params.path, ".env")

secret if endswith(input.tool_call.params.path, ".pem")

never_auto if input.tool_call.tool_id == "git_push"

never_auto if startswith(input.tool_call.tool_id, "mcp_")

never_auto if input.tool_call.tool_id in input.user_policy.never_auto

path_in_scope if {
	strings.any_prefix_match(input.tool_call.params.path, ["src/", "tests/", "docs/"])
	not contains(input.tool_call.params.path, "../")
}

branch_in_scope if {
	strings.any_prefix_match(input.tool_call.params.branch, ["feat/", "fix/"])
	not branch_outside_task
}

branch_outside_task if {
	input.task_context.allowed_scope.branches
	not input.tool_call.params.branch in input.task_context.allowed_scope.branches
}

too_risky if input.tool_call.tool_id == "delete_file"

too_risky if input.risk_profile.risk in {"elevated", "high", "critical"}
