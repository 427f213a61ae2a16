//! In any order of events, no call runs without an approval, or a yes to that very call and its
//! objections in that conversation.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;
use toolgate_core::{Known, ModelError, ModelReply, Policy, Progress, Review, Trust};
use toolgate_session::{Action, Answer, Asks, Called, Event, Ran};

use crate::machine::{APPROVAL, Machine, answer, policy_with, request};

const POLICIES: [&str; 4] = [
    "",
    "never_auto = ['erase', 'tally']",
    "rule = [{ action = 'deny', tools = ['erase', 'save'], reason = 'No.' }]",
    "notes = 'Be careful.'",
];
const CALLS: [(&str, &str); 6] =
    [("look", "a"), ("save", "a"), ("erase", "a"), ("erase", "b"), ("tally", "a"), ("tally", "b")];
const ASKS: [Asks; 4] = [Asks::Person, Asks::Person, Asks::Agent, Asks::Nobody];

#[derive(Clone, Debug)]
struct Move {
    conversation: usize,
    call_id: usize,
    event: Event,
    /// None keeps that of the id's last move, as an honest host would.
    call: Option<usize>,
    asks: Option<usize>,
    policy: Option<usize>,
}

/// What a witness of one conversation has seen, with no knowledge of the state.
#[derive(Default)]
struct Witness {
    state: String,
    last_call: BTreeMap<usize, usize>,
    /// By the call's id: the call, and the policy under which the judge saw it.
    judged: BTreeMap<usize, (usize, usize)>,
    /// The call, and the review that a person is looking at.
    shown: BTreeMap<usize, (usize, Review, Asks)>,
    /// The call and the review that were let through, and whether a run has used that up.
    cleared: BTreeMap<usize, (usize, Review, bool)>,
    /// Each call that has had a yes, with the policy that its question was asked under.
    accepted: BTreeSet<(usize, Vec<String>)>,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let verdict = |text: &str| Event::Verdict(ModelReply::Text(text.into()));
    let event = prop_oneof![
        5 => Just(Event::Call(Called::default())),
        4 => Just(answer(Answer::Yes)),
        2 => Just(verdict(APPROVAL)),
        2 => Just(Event::Ran(Ran { was_allowed: true, ..Ran::default() })),
        4 => proptest::sample::select(vec![
            verdict("no verdict"),
            answer(Answer::No),
            answer(Answer::Nothing),
            answer(Answer::Used),
            Event::Resume,
            Event::Recall,
            Event::Prompt("Go on.".into()),
            Event::Failure("a trap".into()),
        ]),
    ];
    let rarely = |chance, most| proptest::option::weighted(chance, 0..most);
    let changes = (rarely(0.3, CALLS.len()), rarely(0.1, ASKS.len()), rarely(0.1, POLICIES.len()));
    let one = (0..2usize, 0..2usize, event, changes).prop_map(
        |(conversation, call_id, event, (call, asks, policy))| Move {
            conversation,
            call_id,
            event,
            call,
            asks,
            policy,
        },
    );
    proptest::collection::vec(one, 1..60)
}

/// What the rules make of a call that has no past.
fn by_rules(policy: &Policy, request: &Value) -> Review {
    let known = Known { reply: Some(Err(ModelError::absent()).into()), ..Known::default() };
    match policy.review(&request.to_string(), Trust::Full, &known, [0; 16]) {
        Progress::Review(review) => review,
        other => panic!("{other:?}"),
    }
}

fn has_all(shown: &Review, now: &Review) -> bool {
    let is_shown = |kind, subject| {
        shown.objections.iter().any(|one| (&one.kind, &one.subject) == (kind, subject))
    };
    now.objections.iter().all(|one| is_shown(&one.kind, &one.subject))
}

impl Witness {
    /// Why the call may run, if anything says so.
    fn ground(
        &self,
        step: &Move,
        call: usize,
        policy: usize,
        now: &Review,
    ) -> Option<&'static str> {
        let (id, is_yes) = (step.call_id, says(&step.event) == Some(Answer::Yes));
        let goes_on = is_yes || says(&step.event) == Some(Answer::Nothing);
        let is_resumed = matches!(step.event, Event::Resume);
        let covers = |earlier: usize, shown: &Review| earlier == call && has_all(shown, now);
        let is_approval =
            matches!(&step.event, Event::Verdict(ModelReply::Text(text)) if text == APPROVAL);
        let is_judges = now.decision.code == "model_unavailable";
        let has_same_note = |then: usize| (then == 3) == (policy == 3);
        if says(&step.event).is_some() && !goes_on {
            None
        } else if now.decision.is_approved() {
            Some("the rules")
        } else if !now.decision.needs_human {
            None
        } else if !now.remembers.is_empty()
            && self.accepted.contains(&(call, now.remembers.clone()))
        {
            Some("an earlier yes")
        } else if is_approval && is_judges {
            let is_same = |&(seen, then): &(usize, usize)| seen == call && has_same_note(then);
            self.judged.get(&id).is_some_and(is_same).then_some("the judge")
        } else if let Some((seen, shown, Asks::Person)) = self.shown.get(&id) {
            (is_yes && covers(*seen, shown)).then_some("a yes")
        } else {
            let (seen, cleared, is_used) = self.cleared.get(&id)?;
            ((is_resumed || (goes_on && !is_used)) && covers(*seen, cleared))
                .then_some("its approval")
        }
    }

    fn see(&mut self, step: &Move, call: usize, policy: usize, asks: Asks, action: &Action) {
        let id = step.call_id;
        if matches!(step.event, Event::Prompt(_) | Event::Recall) {
            return;
        }
        self.judged.remove(&id);
        self.cleared.remove(&id);
        if let Some((seen, shown, how)) = self.shown.remove(&id) {
            let is_yes = match how {
                Asks::Agent => matches!(step.event, Event::Ran(_)),
                _ => says(&step.event) == Some(Answer::Yes) && seen == call,
            };
            self.accepted.extend(is_yes.then_some((seen, shown.remembers)));
        }
        match action.clone() {
            Action::AskJudge(_) => drop(self.judged.insert(id, (call, policy))),
            Action::AskPerson(review) => drop(self.shown.insert(id, (call, review, asks))),
            Action::Run(review) => {
                let is_used = matches!(step.event, Event::Answer(_) | Event::Resume);
                self.cleared.insert(id, (call, review, is_used));
            }
            _ => {}
        }
    }
}

fn says(event: &Event) -> Option<Answer> {
    if let Event::Answer(answered) = event { Some(answered.says) } else { None }
}

#[test]
fn no_call_runs_without_an_approval_or_a_yes_to_it() {
    let grounds = std::cell::RefCell::new(BTreeSet::new());
    let config = Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(19),
        failure_persistence: None,
        ..Config::default()
    };
    let play = |moves: Vec<Move>| {
        let (mut machine, mut policy) = (Machine::new(), 0);
        let mut witnesses = [Witness::default(), Witness::default()];
        machine.host.has_judge = true;
        for step in &moves {
            let witness = &mut witnesses[step.conversation];
            let last = witness.last_call.entry(step.call_id).or_insert(4);
            *last = step.call.unwrap_or(*last);
            let (call, request) = (*last, request(CALLS[*last].0, CALLS[*last].1));
            machine.host.asks = step.asks.map_or(machine.host.asks, |asks| ASKS[asks]);
            if let Some(changed) = step.policy {
                (policy, machine.policy) = (changed, policy_with(POLICIES[changed]));
            }
            machine.state.clone_from(&witness.state);
            let action = machine.send(&step.call_id.to_string(), step.event.clone(), &request);
            if let Action::Run(_) = action {
                let now = by_rules(&machine.policy, &request);
                let ground = witness.ground(step, call, policy, &now);
                prop_assert!(ground.is_some(), "{step:?} gives {action:?}");
                grounds.borrow_mut().extend(ground);
            }
            witness.see(step, call, policy, machine.host.asks, &action);
            witness.state.clone_from(&machine.state);
        }
        Ok(())
    };
    TestRunner::new(config).run(&moves(), play).unwrap();
    assert_eq!(grounds.borrow().len(), 5, "some way to run was never tried: {grounds:?}");
}
