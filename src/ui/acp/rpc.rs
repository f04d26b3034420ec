//! JSON-RPC's messages.

use agent_client_protocol_schema::v1::ErrorCode;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Debug)]
pub struct Fault(pub ErrorCode, pub String);

/// Most faults are in what the editor asked for.
impl From<String> for Fault {
    fn from(why: String) -> Self {
        Self(ErrorCode::InvalidParams, why)
    }
}

impl Fault {
    pub fn internal(why: impl ToString) -> Self {
        Self(ErrorCode::InternalError, why.to_string())
    }

    pub fn no_method(method: &str) -> Self {
        Self(ErrorCode::MethodNotFound, format!("wych does not support {method}."))
    }
}

/// Fails with the path of the parameter that is wrong.
pub fn params<T: DeserializeOwned>(frame: &Value) -> Result<T, Fault> {
    let params = frame.get("params").filter(|it| !it.is_null());
    let parsed = serde_path_to_error::deserialize(params.unwrap_or(&json!({})));
    parsed.map_err(|error| format!("Invalid params: {error}").into())
}

pub fn response(id: &Value, answer: Result<Value, Fault>) -> Value {
    match answer {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(Fault(code, why)) => {
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": why } })
        }
    }
}

pub fn request(id: &Value, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": tidy(params) })
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": method, "params": tidy(params) })
}

/// Leaves out the fields that are null, which clients written in Lua take for a value.
fn tidy(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(tidy).collect(),
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, value)| !value.is_null());
            set.map(
                |(key, value)| if key == "rawInput" { (key, value) } else { (key, tidy(value)) },
            )
            .collect()
        }
        other => other,
    }
}
