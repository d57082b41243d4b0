//! Matches the system's language tags to the available languages.

use std::cmp::Reverse;

/// Splits a BCP 47 tag or a POSIX locale into lowercase subtags: `pt_BR.UTF-8` gives `pt` and `br`. A Chinese region
/// also gives its script.
pub fn split_subtags(tag: &str) -> Vec<String> {
    let tag = tag.split(['.', '@']).next().unwrap_or_default().trim().to_lowercase();
    let mut subtags: Vec<_> = tag.split(['-', '_']).collect();
    match subtags[..] {
        ["zh", "tw" | "hk" | "mo"] => subtags.push("hant"),
        ["zh", "cn" | "sg"] => subtags.push("hans"),
        _ => {}
    }
    subtags.into_iter().map(str::to_owned).collect()
}

/// The closest of the `available` codes to the first of the `preferred` tags whose language is among them.
pub fn match_language<'a>(preferred: &[String], available: &[&'a str]) -> Option<&'a str> {
    // The C locale means untranslated messages, and overrides the variables after it.
    let mut preferred =
        preferred.iter().map(|tag| split_subtags(tag)).take_while(|tag| !["c", "posix"].contains(&&*tag[0]));
    preferred.find_map(|expected| {
        let candidates = available.iter().map(|&code| (code, split_subtags(code)));
        let closest = candidates.filter(|(_, subtags)| subtags[0] == expected[0]).min_by_key(|(_, subtags)| {
            (Reverse(subtags.iter().filter(|subtag| expected.contains(subtag)).count()), subtags.len())
        });
        closest.map(|(code, _)| code)
    })
}

#[cfg(test)]
mod tests {
    use super::match_language;

    #[test]
    fn system_tags_select_the_closest_language() {
        let available = ["en", "es", "pt-br", "pt", "fr_ca", "zh-hans", "zh-tw"];
        for (preferred, expected) in [
            ("es-MX", Some("es")),
            ("pt_BR.UTF-8", Some("pt-br")),
            ("pt-PT", Some("pt")),
            ("fr_FR@euro", Some("fr_ca")),
            ("zh_CN", Some("zh-hans")),
            ("zh-Hant-HK", Some("zh-tw")),
            ("de-DE es-ES", Some("es")),
            ("en-GB es", Some("en")),
            ("C.UTF-8 es", None),
            ("est", None),
            ("", None),
        ] {
            let tags: Vec<_> = preferred.split(' ').map(str::to_owned).collect();
            assert_eq!(match_language(&tags, &available), expected, "{preferred}");
        }
    }
}
