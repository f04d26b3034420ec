//! Model APIs as pure functions: encode a request, decode a stream, classify an error.
