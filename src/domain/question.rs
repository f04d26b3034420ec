//! A multiple-choice question from the model to the user.

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub text: String,
    pub options: Vec<Offer>,
    pub allows_many: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub label: String,
    /// May be empty.
    pub description: String,
}
