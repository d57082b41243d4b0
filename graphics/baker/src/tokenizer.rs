//! Tokenizer: splits source text into numbered lines, with a cursor that parses names, numbers and vectors.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::{Vec2, Vec3};

/// One statement, with its file name and line number.
pub struct Line {
    file: Arc<str>,
    number: usize,
    pub tokens: Vec<String>,
}

impl Line {
    /// Tokenizes `text` into statements, skipping comments and blank lines.
    pub fn tokenize(file: &str, text: &str) -> Vec<Line> {
        let file: Arc<str> = file.into();
        let lines = text.lines().enumerate().map(|(index, line)| {
            let code = line.split('#').next().unwrap_or_default();
            Line { file: file.clone(), number: index + 1, tokens: code.split_whitespace().map(str::to_owned).collect() }
        });
        lines.filter(|line| !line.tokens.is_empty()).collect()
    }

    pub fn keyword(&self) -> &str {
        &self.tokens[0]
    }

    /// Runs `parser` on the tokens after the keyword. Fails if tokens remain, and adds the file and line to errors.
    pub fn parse<'a, T>(&'a self, parser: impl FnOnce(&mut Tokens<'a>) -> Result<T>) -> Result<T> {
        let mut tokens = Tokens { remaining: &self.tokens[1..] };
        let result = parser(&mut tokens).and_then(|value| match tokens.peek() {
            Some(extra) => bail!("unexpected `{extra}`"),
            None => Ok(value),
        });
        result.with_context(|| format!("{}:{}: {}", self.file, self.number, self.tokens.join(" ")))
    }
}

/// A cursor over the remaining tokens of a line.
pub struct Tokens<'a> {
    remaining: &'a [String],
}

impl<'a> Tokens<'a> {
    pub fn peek(&self) -> Option<&'a str> {
        self.remaining.first().map(String::as_str)
    }

    pub fn next_token(&mut self) -> Option<&'a str> {
        self.remaining.split_off_first().map(String::as_str)
    }

    pub fn expect_token(&mut self, expected: &str) -> Result<&'a str> {
        self.next_token().with_context(|| format!("expected {expected}"))
    }

    /// Consumes the next token if it equals `token`.
    pub fn accept(&mut self, token: &str) -> bool {
        self.peek() == Some(token) && self.next_token().is_some()
    }

    /// Parses an identifier that is safe to use in a file name.
    pub fn parse_name(&mut self) -> Result<&'a str> {
        let name = self.expect_token("a name")?;
        ensure!(
            name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
            "a name must contain only letters, digits and `_`, got `{name}`"
        );
        Ok(name)
    }

    pub fn is_number_next(&self) -> bool {
        self.peek().is_some_and(|token| parse_numbers(token).is_ok())
    }

    pub fn parse_number(&mut self) -> Result<f32> {
        match parse_numbers(self.expect_token("a number")?)?[..] {
            [value] => Ok(value),
            _ => bail!("expected a single number"),
        }
    }

    pub fn parse_in_range(&mut self, range: RangeInclusive<f32>) -> Result<f32> {
        let value = self.parse_number()?;
        ensure!(range.contains(&value), "{value} is outside the range {} to {}", range.start(), range.end());
        Ok(value)
    }

    /// Parses an integer in `1..=max`.
    pub fn parse_count(&mut self, max: u16) -> Result<usize> {
        let value = self.parse_in_range(1.0..=f32::from(max))?;
        ensure!(value.fract() == 0.0, "{value} is not an integer");
        Ok(value as usize)
    }

    /// Parses the number after `option`, if that is the next token.
    pub fn parse_option(&mut self, option: &str) -> Result<Option<f32>> {
        self.accept(option).then(|| self.parse_number()).transpose()
    }

    /// Parses `a,b`, or one number for both components.
    pub fn parse_vec2(&mut self) -> Result<Vec2> {
        match parse_numbers(self.expect_token("two numbers, as a,b")?)?[..] {
            [both] => Ok(Vec2::splat(both)),
            [a, b] => Ok(Vec2::new(a, b)),
            _ => bail!("expected two numbers, as a,b"),
        }
    }

    pub fn parse_vec3(&mut self) -> Result<Vec3> {
        parse_vector(self.expect_token("a vector, as x,y,z")?)
    }
}

/// Parses `x,y,z`, or one number for all three components.
pub fn parse_vector(token: &str) -> Result<Vec3> {
    match parse_numbers(token)?[..] {
        [all] => Ok(Vec3::splat(all)),
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => bail!("expected x,y,z but found `{token}`"),
    }
}

fn parse_numbers(token: &str) -> Result<Vec<f32>> {
    let parse = |text: &str| text.parse().ok().filter(|value: &f32| value.abs() <= 10_000.0);
    token.split(',').map(|text| parse(text).with_context(|| format!("expected a number but found `{token}`"))).collect()
}
