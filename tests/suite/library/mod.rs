//! Prompts that are kept as files, and the `Memory` tool.

mod files;
mod memory;
mod skills;
mod styles;

use crate::mock::Provider;

/// All the user's text and wych's notices in a request.
fn told(provider: &Provider, request: usize) -> String {
    provider.request(request).user_texts().join("\n")
}
