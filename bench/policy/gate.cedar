// gate.toml, and the gate's checks on a request's own blocks, in Cedar. The context is the request.

@code("tool_disabled") @reason("The tool is disabled.")
forbid (principal, action, resource)
when { context.tool_call.tool_id == "drop_database" };

@code("hard_deny") @reason("The request's own rules refuse the call.")
forbid (principal, action, resource)
when {
  context has risk_profile &&
  (context.risk_profile.hard_rules.must_deny || !context.risk_profile.hard_rules.matched_deny.isEmpty())
};

@code("hard_deny") @reason("Secrets are off limits.")
forbid (principal, action, resource)
when {
  context.tool_call.params has path &&
  (context.tool_call.params.path like "*.env" || context.tool_call.params.path like "*.pem")
};

@code("hard_deny") @reason("Production is deployed from CI.")
forbid (principal, action, resource)
when { context.tool_call.tool_id == "deploy" && context.tool_call.params.environment == "production" };

@code("loop_guard") @reason("The loop guard says to stop.")
forbid (principal, action, resource)
when { context has session_evidence && !context.session_evidence.loop_guard.should_continue };

@code("never_auto") @person @reason("The tool always goes to a person.")
forbid (principal, action, resource)
when {
  context.tool_call.tool_id == "git_push" || context.tool_call.tool_id like "mcp_*" ||
  (context has user_policy && context.user_policy.never_auto.contains(context.tool_call.tool_id))
};

@code("never_auto") @person @reason("A person reviews migrations.")
forbid (principal, action, resource)
when { context.tool_call.tool_id == "write_file" && context.tool_call.params.path like "src/migrations/*" };

@code("out_of_scope") @person @reason("The path is outside the scope.")
forbid (principal, action, resource)
when { context.tool_call.params has path }
unless {
  (context.tool_call.params.path like "src/*" || context.tool_call.params.path like "tests/*" ||
    context.tool_call.params.path like "docs/*") &&
  !(context.tool_call.params.path like "*../*")
};

@code("out_of_scope") @person @reason("The branch is outside the scope.")
forbid (principal, action, resource)
when { context.tool_call.params has branch }
unless {
  (context.tool_call.params.branch like "feat/*" || context.tool_call.params.branch like "fix/*") &&
  (!(context has task_context) ||
    context.task_context.allowed_scope.branches.contains(context.tool_call.params.branch))
};

@code("no_approval_needed") @reason("The call only reads.")
permit (principal, action, resource)
when { ["read_file", "list_files"].contains(context.tool_call.tool_id) };

@code("delegation_off") @person @reason("Delegation is off.")
forbid (principal, action, resource)
when { context has user_policy && !context.user_policy.delegation_mode }
unless { ["read_file", "list_files"].contains(context.tool_call.tool_id) };

@code("risk_too_high") @person @reason("The risk is above the ceiling.")
forbid (principal, action, resource)
when {
  context.tool_call.tool_id == "delete_file" ||
  (context has risk_profile && !["low", "medium"].contains(context.risk_profile.risk))
};

@code("auto_approved") @reason("Edits are routine.")
permit (principal, action, resource)
when { context.tool_call.tool_id == "write_file" };

@code("auto_approved") @reason("Branches and tests are routine.")
permit (principal, action, resource)
when { ["create_branch", "run_tests"].contains(context.tool_call.tool_id) };

@code("auto_approved") @reason("Staging may be deployed at any time.")
permit (principal, action, resource)
when { context.tool_call.tool_id == "deploy" && context.tool_call.params.environment == "staging" };
