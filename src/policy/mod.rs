//! The one decision on whether a tool call may run: allow, ask or deny.
