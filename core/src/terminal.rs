//! Makes untrusted text safe to print on a terminal.

use std::fmt::Write;

/// C0 and C1 controls, Unicode's line separators, and the characters that change the direction of text.
pub fn is_control_character(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// Replaces tabs and line breaks with spaces, and other control characters with `\uXXXX`.
///
/// That is JSON's notation, so a line of serialised JSON keeps its value.
pub fn escape_line(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii_whitespace() {
            escaped.push(' ');
        } else if is_control_character(character) {
            _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONTROLS: &str = "a\u{1b}[2J\r\n\tb\u{7f}\u{9b}\u{202e}\u{2028}é💊";

    #[test]
    fn control_characters_are_escaped_and_other_text_is_kept() {
        assert_eq!(
            escape_line(CONTROLS),
            r"a\u001b[2J   b\u007f\u009b\u202e\u2028é💊"
        );
    }

    #[test]
    fn escaped_json_keeps_its_value() {
        let json = escape_line(&serde_json::to_string(CONTROLS).unwrap());
        assert!(!json.contains(is_control_character));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), CONTROLS);
    }
}
