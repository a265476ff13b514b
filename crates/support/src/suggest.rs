//! The name that a mistyped one was probably meant to be.

/// The candidate nearest to `typed`, ignoring case, if a slip of the fingers could explain the gap.
/// Among equals the first wins.
fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let tolerance = typed.len().div_ceil(4);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(typed.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The end of a message about an unknown name: "; did you mean `x`?", or nothing.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(typed, candidates).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_miss_is_suggested() {
        let names = ["OpIAdd", "OpFAdd", "OpStore"];
        assert_eq!(closest("OpStroe", names), Some("OpStore"));
        assert_eq!(closest("opfadd", names), Some("OpFAdd"));
        assert_eq!(closest("Banana", names), None);
        assert_eq!(did_you_mean("OpIadd", names), "; did you mean `OpIAdd`?");
    }
}
