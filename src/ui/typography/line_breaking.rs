//! Line breaking: at spaces, and by Unicode's rules in scripts that have none.

use super::MAX_LINE_BYTES;
use unicode_segmentation::UnicodeSegmentation;

/// Breaks `text` into lines for which `fits` holds. A word that does not fit on a line is broken between graphemes.
pub fn wrap_text(text: &str, fits: impl Fn(&str) -> bool) -> Vec<String> {
    let fits = |line: &str| fits(line.trim_end());
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let paragraph = paragraph.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        let (breaks, mut start) = (list_break_offsets(&paragraph), 0);
        if paragraph.is_empty() {
            lines.push(String::new());
        }
        while start < paragraph.len() {
            let rest = &paragraph[start..];
            let ends = breaks[breaks.partition_point(|&offset| offset <= start)..].iter().map(|offset| offset - start);
            let length = find_last_fitting_end(rest, ends, fits)
                .or_else(|| find_last_fitting_grapheme(rest, fits))
                .unwrap_or_else(|| rest.graphemes(true).next().map_or(rest.len(), str::len));
            lines.push(rest[..length].trim_end().to_owned());
            start = paragraph.len() - rest[length..].trim_start_matches(' ').len();
        }
    }
    lines
}

/// The length of the longest non-empty prefix of whole graphemes for which `fits` holds.
pub fn find_last_fitting_grapheme(text: &str, fits: impl Fn(&str) -> bool) -> Option<usize> {
    find_last_fitting_end(text, text.grapheme_indices(true).map(|(offset, grapheme)| offset + grapheme.len()), fits)
}

/// `ends` holds ascending byte offsets in `text`. The search is exponential, so its cost depends on the length of the
/// line rather than of `text`.
fn find_last_fitting_end(text: &str, ends: impl Iterator<Item = usize>, fits: impl Fn(&str) -> bool) -> Option<usize> {
    let mut ends = ends.take_while(|&end| end <= MAX_LINE_BYTES);
    let (mut last_fitting_end, mut batch_size) = (None, 1);
    loop {
        let batch: Vec<_> = ends.by_ref().take(batch_size).collect();
        let Some((&last_end, earlier_ends)) = batch.split_last() else { return last_fitting_end };
        if !fits(&text[..last_end]) {
            let fitting_count = earlier_ends.partition_point(|&end| fits(&text[..end]));
            return earlier_ends[..fitting_count].last().copied().or(last_fitting_end);
        }
        (last_fitting_end, batch_size) = (Some(last_end), batch_size * 2);
    }
}

/// The byte offsets at which a line may end. Between spaces, a hyphenated word, a path or a range stays whole.
fn list_break_offsets(text: &str) -> Vec<usize> {
    // The blocks from Thai to Balinese, and from the CJK radicals on, except for private use.
    let is_unspaced = |character| matches!(u32::from(character), 0xe00..0x1c00 | 0x2e80..0xe000 | 0xf900..);
    let is_allowed = |&offset: &usize| match (text[..offset].chars().next_back(), text[offset..].chars().next()) {
        (Some(before), Some(after)) => {
            before.is_whitespace() || before == '\u{200b}' || is_unspaced(before) || is_unspaced(after)
        }
        _ => true,
    };
    unicode_linebreak::linebreaks(text).map(|(offset, _)| offset).filter(is_allowed).collect()
}

#[cfg(test)]
mod tests {
    use super::wrap_text;

    #[test]
    fn lines_break_at_spaces_and_between_ideographs() {
        for (text, column_count, expected) in [
            ("pay in full\n\nнеоплаченный", 6, &["pay in", "full", "", "неопла", "ченный"][..]),
            ("a half-paid debt", 9, &["a", "half-paid", "debt"]),
            ("pay 5\u{a0}%", 5, &["pay", "5\u{a0}%"]),
            ("借金を返せ。「今」だ", 5, &["借金を返", "せ。「今」", "だ"]),
            ("e\u{301}e\u{301} a", 0, &["e\u{301}", "e\u{301}", "a"]),
        ] {
            assert_eq!(wrap_text(text, |line| line.chars().count() <= column_count), expected);
        }
    }
}
