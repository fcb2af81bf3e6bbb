use std::str::FromStr;

const MOST_VALUES: usize = 1000;

/// The values of a flag: `1,4,8`, or `START:END:STEP`, where a step of `x2` doubles.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Axis(pub Vec<u64>);

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| {
            text.trim().parse::<u64>().map_err(|_| format!("`{text}` is not a count; write 1,4,8 or START:END:STEP"))
        };
        let mut values = Vec::new();
        for item in text.split(',').filter(|item| !item.trim().is_empty()) {
            let (start, end, step) = match item.split(':').collect::<Vec<_>>()[..] {
                [start, end, step] => (number(start)?, number(end)?, step.trim()),
                [start, end] => (number(start)?, number(end)?, "1"),
                _ => (number(item)?, number(item)?, "1"),
            };
            let (factor, addend) = step
                .strip_prefix('x')
                .map_or_else(|| number(step).map(|step| (1, step)), |factor| Ok((number(factor)?, 0)))?;
            let next = |&value: &u64| value.checked_mul(factor)?.checked_add(addend);
            if start > end || next(&start).is_some_and(|second| second <= start) {
                return Err(format!("`{item}` does not climb from its start to its end"));
            }
            values.extend(
                std::iter::successors(Some(start), next).take_while(|&value| value <= end).take(MOST_VALUES + 1),
            );
        }
        if values.is_empty() || values.len() > MOST_VALUES {
            return Err(format!("an axis has 1 to {MOST_VALUES} values"));
        }
        Ok(Self(values))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_ranges_are_read() {
        for (text, values) in
            [("1, 4,8,", vec![1, 4, 8]), ("2:7:2", vec![2, 4, 6]), ("1,64:256:x2", vec![1, 64, 128, 256])]
        {
            assert_eq!(text.parse(), Ok(Axis(values)));
        }
        for text in ["", "a", "-1", "8:1:1", "1:8:0", "0:8:x2", "1:99999999999:1", "1:2:3:4"] {
            assert!(text.parse::<Axis>().is_err(), "{text}");
        }
    }
}
