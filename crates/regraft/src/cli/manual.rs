//! The manual page: an overview, then the help of every command.

use std::io;

use clap::Command;
use clap_mangen::{
    Man,
    roff::{Roff, roman},
};

pub fn write(program: Command, out: &mut Vec<u8>) -> io::Result<()> {
    Man::new(program.clone()).render(out)?;
    let mut sections = Roff::new();
    describe_commands(&program, program.get_name(), &mut sections);
    sections.to_writer(out)
}

fn describe_commands(parent: &Command, path: &str, sections: &mut Roff) {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let path = format!("{path} {}", command.get_name());
        let help = command.clone().bin_name(&path).term_width(72).render_long_help().to_string();
        sections.control("SH", [path.to_uppercase().as_str()]).control("nf", []).text([roman(help)]).control("fi", []);
        describe_commands(command, &path, sections);
    }
}
