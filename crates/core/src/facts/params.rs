//! Finds the parameters that have a role.

use std::borrow::Cow;

use super::usual;
use crate::json::Json;
use crate::policy::{ParamRole, ToolInfo};

/// A parameter that has a role.
pub struct Param<'a> {
    pub name: &'a str,
    pub role: ParamRole,
    /// Only its name suggests the role, so the tool may ignore it.
    pub is_guess: bool,
    pub value: &'a Json<'a>,
}

#[derive(Default)]
pub struct Params<'a> {
    pub all: Vec<Param<'a>>,
    /// Each value in them, with its parameter's role and name.
    texts: Vec<(ParamRole, &'a str, Cow<'a, str>)>,
}

impl<'a> Params<'a> {
    pub fn of(tool: &ToolInfo<'_>, params: &'a Json<'a>) -> Self {
        let mut found = Params::default();
        found.collect(params, Some(tool));
        found
    }

    /// The policy's roles apply at the top level, and the usual names at any depth.
    fn collect(&mut self, node: &'a Json<'a>, tool: Option<&ToolInfo<'_>>) {
        if let Json::List(items) = node {
            items.iter().for_each(|item| self.collect(item, None));
        }
        for (name, value) in node.members().iter().filter(|(_, value)| !matches!(value, Json::Null))
        {
            let stated = tool.and_then(|tool| tool.role_of(name));
            // In `files: [{path, content}]`, the inner names say more than the outer one.
            let holds_objects = |value: &Json<'_>| match value {
                Json::List(items) => items.iter().any(|item| matches!(item, Json::Object(_))),
                other => matches!(other, Json::Object(_)),
            };
            if let Some(role) = stated.or_else(|| usual::role_of(name)) {
                let is_guess = !tool.is_some_and(|tool| tool.names_param(name));
                self.all.push(Param { name, role, is_guess, value });
                if role != ParamRole::Plain {
                    each_text(value, &mut |text| self.texts.push((role, name, text)));
                }
            }
            if stated.is_none()
                || (holds_objects(value)
                    && !matches!(stated, Some(ParamRole::Plain | ParamRole::Arguments)))
            {
                self.collect(value, None);
            }
        }
    }

    pub fn with(&self, role: ParamRole) -> impl Iterator<Item = &Param<'a>> {
        self.all.iter().filter(move |param| param.role == role)
    }

    /// Each value of each parameter with the role, and the parameter's name.
    pub fn texts(&self, role: ParamRole) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
        let found = self.texts.iter().filter(move |(own, ..)| *own == role);
        found.map(|(_, name, text)| (*name, text.clone()))
    }
}

fn each_text<'a>(value: &'a Json<'a>, take: &mut dyn FnMut(Cow<'a, str>)) {
    match value {
        Json::List(items) => items.iter().for_each(|item| each_text(item, take)),
        Json::Bool(_) => {}
        _ => value.scalar().into_iter().for_each(take),
    }
}

pub fn texts_in<'a>(value: &'a Json<'a>) -> Vec<Cow<'a, str>> {
    let mut texts = Vec::new();
    each_text(value, &mut |text| texts.push(text));
    texts
}
