//! Random functions over a few shared variables, with branches, loops, jumps, handlers, closures and guards.
//!
//! `t(n, value)` logs a value and `check(n, value)` fails for some. Each statement has numbers of its own, so its text
//! is enough to find it.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Python,
    Script,
    Rust,
}

pub struct Program {
    pub text: String,
    /// For each function, what to make of which part of it.
    pub choices: Vec<(&'static str, String)>,
}

/// The same piece of code in Python, JavaScript and Rust. In it `$E` is any expression, `$V` a variable, `$N` a new
/// number and `$B` the lines of a block; `$L` is the body of a loop. An empty one is not written in that language.
type Template = [&'static str; 3];

const EXPRESSIONS: [Template; 8] = [
    ["$V", "$V", "$V"],
    ["$V + $N", "$V + $N", "($V + $N)"],
    ["t($N, $E)", "t($N, $E)", "t($N, $E)"],
    ["t($N, $E + $E)", "t($N, $E + $E)", "t($N, $E + $E)"],
    ["($E if $V % 2 else $E)", "($V % 2 ? $E : $E)", "(if $V % 2 == 1 { $E } else { $E })"],
    ["(len(v) + $N)", "(v.length + $N)", "(v.len() as i64 + $N)"],
    ["check($N, $E)", "check($N, $E)", "check($N, $E)?"],
    ["grow($N, v)", "grow($N, v)", "grow($N, &mut v)"],
];
const SIMPLE: [Template; 9] = [
    ["$V = t($N, $E)", "$V = t($N, $E);", "$V = t($N, $E);"],
    ["$V = $E + $N", "$V = $E + $N;", "$V = $E + $N;"],
    ["$V += $E + $N", "$V += $E + $N;", "$V += $E + $N;"],
    ["t($N, $E)", "t($N, $E);", "t($N, $E);"],
    ["v[0] = $E + $N", "v[0] = $E + $N;", "v[0] = $V + $N;"],
    [
        "n$M = $E\nt($N, $E)\nt($N, n$M)",
        "const n$M = $E;\nt($N, $E);\nt($N, n$M);",
        "let n$M = $E;\nt($N, $E);\nt($N, n$M);",
    ],
    ["later.append(lambda: $V + $N)", "later.push(() => $V + $N);", "let _guard$N = Guard($V);"],
    ["t($N, sum(f() for f in later))", "later.forEach((f) => t($N, f()));", "println!(\"{} {a} {}\", $N, b);"],
    [
        "if $V % 5 == 0:\n    return $E + $N",
        "if ($V % 5 === 0) return $E + $N;",
        "if $V % 5 == 0 {\n    return Ok($E + $N);\n}",
    ],
];
const JUMPS: [Template; 2] = [
    ["if t($N, $V) % 3 == 0:\n    break", "if (t($N, $V) % 3 === 0) break;", "if t($N, $V) % 3 == 0 {\n    break;\n}"],
    ["if t($N, $V) % 2:\n    continue", "if (t($N, $V) % 2) continue;", "if t($N, $V) % 2 == 1 {\n    continue;\n}"],
];
const COMPOUND: [Template; 6] = [
    ["if t($N, $E) % 2:\n$B", "if (t($N, $E) % 2) {\n$B\n}", "if t($N, $E) % 2 == 1 {\n$B\n}"],
    [
        "if ($V + $N) % 2:\n$B\nelse:\n$B",
        "if (($V + $N) % 2) {\n$B\n} else {\n$B\n}",
        "if ($V + $N) % 2 == 1 {\n$B\n} else {\n$B\n}",
    ],
    ["for i$N in range(3):\n$L", "for (const i$N of [1, 2, 3]) {\n$L\n}", "for _i$N in 0..3 {\n$L\n}"],
    ["while turn($N) and $E >= 0:\n$L", "while (turn($N) && $E >= 0) {\n$L\n}", "for _i$N in 0..$E % 3 {\n$L\n}"],
    ["try:\n$B\nexcept ValueError:\n    t($N, a + b + c)", "try {\n$B\n} catch {\n    t($N, a + b + c);\n}", ""],
    ["try:\n$B\nfinally:\n    t($N, $V)", "try {\n$B\n} finally {\n    t($N, $V);\n}", ""],
];
const FUNCTION: Template = [
    "def f#(a):\n    b, c, v, later = 1, 2, [0], []\n$B\n    return t(0, a + b + v[0] + sum(f() for f in later))\n",
    "function f#(a) {\n    let b = 1, c = 2;\n    const v = [0], later = [];\n$B\n    later.forEach((f) => t(0, f()));\n    return t(0, a + b + v[0]);\n}\n",
    "fn f#(mut a: i64) -> Result<i64, i64> {\n    let (mut b, mut c, mut v) = (1_i64, 2_i64, vec![0_i64]);\n$B\n    Ok(t(0, a + b + v[0]))\n}\n",
];
/// `#` stands for the list of the functions.
const FRAMES: Template =
    [include_str!("frames/python.txt"), include_str!("frames/script.txt"), include_str!("frames/rust.txt")];

impl Program {
    pub fn generate(dialect: Dialect, seed: usize, functions: usize) -> Self {
        let mut generator = Generator { dialect, state: seed as u64, number: 0, runs: Vec::new(), values: Vec::new() };
        let (mut text, mut choices) = (String::new(), Vec::new());
        for index in 0..functions {
            text += &generator.fill(&FUNCTION[dialect as usize].replace('#', &index.to_string()), 0, false);
            text.push('\n');
            let (runs, values) = (std::mem::take(&mut generator.runs), std::mem::take(&mut generator.values));
            choices.push(match generator.below(4) {
                0 if !values.is_empty() => ("variable", values[generator.below(values.len())].clone()),
                1 if !values.is_empty() && index % 2 == 0 => {
                    ("function", values[generator.below(values.len())].clone())
                }
                _ => ("function", runs[generator.below(runs.len())].clone()),
            });
        }
        let names: Vec<String> = (0..functions).map(|index| format!("f{index}")).collect();
        Self { text: text + &FRAMES[dialect as usize].replace('#', &names.join(", ")), choices }
    }
}

struct Generator {
    dialect: Dialect,
    state: u64,
    number: usize,
    /// The runs of statements and the expressions of the function so far.
    runs: Vec<String>,
    values: Vec<String>,
}

impl Generator {
    /// A linear congruential generator, so that a seed means the same program for good.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    fn pick(&mut self, templates: &[Template]) -> &'static str {
        let written: Vec<&str> =
            templates.iter().map(|it| it[self.dialect as usize]).filter(|it| !it.is_empty()).collect();
        written[self.below(written.len())]
    }

    fn fill(&mut self, template: &str, depth: usize, is_in_loop: bool) -> String {
        self.number += 1;
        let (own, mut parts) = (self.number, template.split('$'));
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            self.number += 1;
            text += &match &part[..1] {
                "N" => self.number.to_string(),
                "M" => own.to_string(),
                "V" => ["a", "b", "c"][self.below(3)].into(),
                "E" => self.expression(depth),
                kind => self.block(depth, is_in_loop || kind == "L"),
            };
            text += &part[1..];
        }
        text
    }

    fn expression(&mut self, depth: usize) -> String {
        let template = self.pick(if depth > 3 { &EXPRESSIONS[..1] } else { &EXPRESSIONS });
        let text = self.fill(template, depth + 1, false);
        // Only these are sure to be one expression wherever they stand, and to be found by their number.
        if template.contains("$N") && text.ends_with(')') {
            self.values.push(text.clone());
        }
        text
    }

    fn block(&mut self, depth: usize, is_in_loop: bool) -> String {
        let mut statements: Vec<String> = Vec::new();
        for _ in 0..2 + self.below(3) {
            let template = match self.below(10) {
                0..4 if depth < 2 => self.pick(&COMPOUND),
                4 | 5 if is_in_loop => self.pick(&JUMPS),
                _ => self.pick(&SIMPLE),
            };
            let text = self.fill(template, depth + 1, is_in_loop);
            // What declares a name for the lines after it can be cut between them.
            if template.contains("$M") {
                statements.extend(text.lines().map(String::from))
            } else {
                statements.push(text)
            }
        }
        for first in 0..statements.len() {
            self.runs.extend((first..statements.len()).map(|last| statements[first..=last].join("\n")));
        }
        statements.join("\n").lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
    }
}
