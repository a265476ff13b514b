//! A pass's options: `name=value` pairs between spaces, where a name alone means `true`.

use std::str::FromStr;

use spiracle_support::suggest;

pub struct Options<'a> {
    given: Vec<(&'a str, &'a str)>,
    /// The names that the pass asked for.
    known: Vec<&'static str>,
}

/// Splits `text` before the first of `stops` that is outside all brackets and quotes.
pub fn split_outside_brackets<'a>(text: &'a str, stops: &[char]) -> Result<(&'a str, &'a str), String> {
    let mut closers = Vec::new();
    for (at, letter) in text.char_indices() {
        match (closers.last(), letter) {
            (None, _) if stops.contains(&letter) => return Ok(text.split_at(at)),
            (Some(&closer), _) if letter == closer => _ = closers.pop(),
            (Some('\'' | '"'), _) => {}
            (_, '\'' | '"') => closers.push(letter),
            (_, '(') => closers.push(')'),
            (_, '{') => closers.push('}'),
            (_, ')' | '}') => return Err(format!("unbalanced '{letter}' in '{text}'")),
            _ => {}
        }
        if closers.len() > spiracle_support::limits::NESTING {
            return Err("brackets are nested too deeply".to_owned());
        }
    }
    closers.last().map_or(Ok((text, "")), |closer| Err(format!("missing closing {closer} in '{text}'")))
}

fn unquoted(value: &str) -> &str {
    let inside = |(open, close)| value.strip_prefix(open)?.strip_suffix(close);
    [('\'', '\''), ('"', '"'), ('{', '}')].into_iter().find_map(inside).unwrap_or(value)
}

impl<'a> Options<'a> {
    pub fn parse(mut text: &'a str) -> Result<Self, String> {
        let mut given = Vec::new();
        while !text.trim().is_empty() {
            let option;
            (option, text) = split_outside_brackets(text.trim_start(), &[' ', '\t', '\n'])?;
            given.push(
                option.split_once('=').map_or((option, "true"), |(name, value)| (name, unquoted(value))),
            );
        }
        Ok(Self { given, known: Vec::new() })
    }

    pub fn text(&mut self, name: &'static str) -> Option<&'a str> {
        self.known.push(name);
        self.given.iter().rfind(|option| option.0 == name).map(|option| option.1)
    }

    pub fn number<T: FromStr>(&mut self, name: &'static str) -> Result<Option<T>, String> {
        let parse = |text: &str| text.parse().map_err(|_| format!("'{name}' takes a number, not '{text}'"));
        self.text(name).map(parse).transpose()
    }

    pub fn choice<T: Copy>(
        &mut self,
        name: &'static str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, String> {
        let Some(text) = self.text(name) else { return Ok(None) };
        let chosen = choices.iter().find(|choice| choice.0 == text).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            format!("'{name}' takes one of {}, not '{text}'", names.join(", "))
        });
        chosen.map(|choice| Some(choice.1))
    }

    pub fn flag(&mut self, name: &'static str) -> Result<Option<bool>, String> {
        self.choice(name, &[("true", true), ("false", false), ("1", true), ("0", false)])
    }

    /// Refuses what the pass did not ask for.
    pub fn finish(self) -> Result<(), String> {
        match self.given.iter().find(|option| !self.known.contains(&option.0)) {
            Some((name, _)) => {
                Err(format!("no such option {name}{}", suggest::did_you_mean(name, self.known)))
            }
            None => Ok(()),
        }
    }
}
