//! What a model's inputs must keep within.

pub struct Limits {
    pub vocab: usize,
    pub context_length: usize,
}

impl Limits {
    /// `room` is how many positions must be left after the tokens.
    pub fn check(&self, what: &str, tokens: &[u32], room: usize) -> Result<(), String> {
        if tokens.is_empty() {
            return Err(format!("{what} has no tokens"));
        }
        if tokens.len() + room > self.context_length {
            return Err(format!(
                "{what} has {} tokens and needs {} positions, but the model has {}",
                tokens.len(),
                tokens.len() + room,
                self.context_length
            ));
        }
        match tokens.iter().find(|&&token| token as usize >= self.vocab) {
            Some(token) => Err(format!(
                "{what} has the token id {token}, but the model has only {} ids",
                self.vocab
            )),
            None => Ok(()),
        }
    }
}
