//! The codes that decisions carry.

use crate::words::words;

words! {
    /// Why a call was approved or refused, in one stable word. `docs/reference/formats.md` explains each.
    Code {
        InvalidRequest = "invalid_request",
        ToolUnknown = "tool_unknown",
        ToolDisabled = "tool_disabled",
        ToolUnavailable = "tool_unavailable",
        ToolCapabilityMissing = "tool_capability_missing",
        ToolSharedReadWriteForbidden = "tool_shared_read_write_forbidden",
        ToolWriteForbidden = "tool_write_forbidden",
        ToolIdempotencyKeyRequired = "tool_idempotency_key_required",
        ToolDryRunRequired = "tool_dry_run_required",
        HardDeny = "hard_deny",
        LoopGuard = "loop_guard",
        NeverAuto = "never_auto",
        OutOfScope = "out_of_scope",
        NoApprovalNeeded = "no_approval_needed",
        DelegationOff = "delegation_off",
        RiskTooHigh = "risk_too_high",
        AutoApproved = "auto_approved",
        Remembered = "remembered",
        ModelApproved = "model_approved",
        ModelDenied = "model_denied",
        ModelUncertain = "model_uncertain",
        ModelInvalid = "model_invalid",
        ModelUnavailable = "model_unavailable",
        CallTooLarge = "call_too_large",
        ApproveNotAllowed = "approve_not_allowed",
        InternalError = "internal_error",
        HumanApproved = "human_approved",
        HumanDenied = "human_denied",
        ApprovalPending = "approval_pending",
        ApprovalUsed = "approval_used",
        ApprovalExpired = "approval_expired",
        ApprovalMismatch = "approval_mismatch",
        ApprovalUnknown = "approval_unknown",
        Unauthorized = "unauthorized",
        RateLimited = "rate_limited",
    }
}
