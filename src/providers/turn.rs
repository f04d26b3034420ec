//! A conversation after repair: what every protocol's encoder starts from.

use std::borrow::Cow;
use std::fmt;

use serde::ser::Error;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::domain::Image;

/// Turns alternate, the first and the last are the user's, and none is empty.
#[derive(Debug)]
pub enum Turn<'a> {
    User(UserTurn<'a>),
    Assistant(Vec<Said<'a>>),
}

#[derive(Debug)]
pub struct UserTurn<'a> {
    /// One for each call of the turn before, in the same order.
    pub answers: Vec<Answer<'a>>,
    /// What comes after them.
    pub shown: Vec<Shown<'a>>,
}

#[derive(Clone, Debug)]
pub enum Shown<'a> {
    Text(Cow<'a, str>),
    Image(&'a Image),
}

/// Reasoning of any kind is here only if the model that will read it wrote it.
#[derive(Debug)]
pub enum Said<'a> {
    Text(&'a str),
    Thinking {
        text: &'a str,
        signature: Option<&'a str>,
    },
    RedactedThinking(&'a str),
    /// As this protocol's own decoder stored it.
    Opaque(Map<String, Value>),
    Call(Call<'a>),
}

#[derive(Debug)]
pub struct Call<'a> {
    pub id: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub input: Arguments<'a>,
}

#[derive(Debug)]
pub struct Answer<'a> {
    pub id: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub text: Cow<'a, str>,
    pub images: Vec<&'a Image>,
    pub is_error: bool,
}

impl Answer<'_> {
    /// The text, for a protocol that has no flag for a failure.
    pub fn flagged(&self) -> Cow<'_, str> {
        if self.is_error { format!("Error: {}", self.text).into() } else { (&*self.text).into() }
    }
}

impl UserTurn<'_> {
    /// All that follows the answers, for a protocol whose answers hold only text.
    pub fn after_answers(&self) -> Vec<Shown<'_>> {
        let mut all = Vec::new();
        for answer in self.answers.iter().filter(|answer| !answer.images.is_empty()) {
            all.push(Shown::Text(format!("From the result of call {}:", answer.id).into()));
            all.extend(answer.images.iter().copied().map(Shown::Image));
        }
        all.extend(self.shown.iter().map(|shown| match shown {
            Shown::Text(text) => Shown::Text((&**text).into()),
            Shown::Image(image) => Shown::Image(image),
        }));
        all
    }
}

impl<'a> Shown<'a> {
    pub fn into_text(self) -> Option<Cow<'a, str>> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn image(&self) -> Option<&'a Image> {
        if let Self::Image(image) = self { Some(image) } else { None }
    }
}

impl<'a> Said<'a> {
    pub fn text(&self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn thinking(&self) -> Option<&'a str> {
        if let Self::Thinking { text, .. } = self { Some(text) } else { None }
    }

    pub fn call(&self) -> Option<&Call<'a>> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }
}

/// The texts as one, or `None` if there are none.
pub fn paragraphs<'a>(
    texts: impl Iterator<Item = impl Into<Cow<'a, str>>>,
) -> Option<Cow<'a, str>> {
    texts.map(Into::into).reduce(|all, next| all + "\n\n" + next)
}

/// Serialises as an object, which is empty if the model wrote anything else.
#[derive(Clone, Copy, Debug)]
pub struct Arguments<'a>(pub Option<&'a Map<String, Value>>);

impl Arguments<'_> {
    /// For `serialize_with`, where a protocol wants the object inside a string.
    pub fn as_text<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(self).map_err(S::Error::custom)?)
    }
}

impl Serialize for Arguments<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.into_iter().flatten())
    }
}

/// Serialises as a `data:` URL.
pub struct DataUrl<'a>(pub &'a Image);

impl fmt::Display for DataUrl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "data:{};base64,{}", self.0.media_type, self.0.data)
    }
}

impl Serialize for DataUrl<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
