import Support

extension CommandTable {
    /// The man page, in roff.
    package func manPage(version: String) -> String {
        func roff(_ text: String) -> String { "\\&" + text.replacing("\\", with: "\\e").replacing("-", with: "\\-") }
        let sections = commands.flatMap { command in
            [".SS " + roff(usage(of: command)), roff(command.summary), roff(command.details)]
                + command.flags.flatMap { [".TP", ".B " + roff($0.usage), roff($0.help)] }
                + command.examples.flatMap { [".PP", roff($0.key + ":"), ".IP", roff("\(program) \($0.value)")] }
        }
        let head = [
            ".TH \(program.uppercased()) 1 \"\" \"\(program) \(version)\"", ".SH NAME",
            "\(program) \\- tell which app releases a TLS chain locks out",
        ]
        return (head + [".SH DESCRIPTION", roff(summary), ".PP", roff(footer), ".SH COMMANDS"] + sections).joined(
            separator: "\n") + "\n"
    }

    package var bashCompletions: String {
        let arms = families.map { name, words, flags in
            let choices = flags.filter { !$0.choices.isEmpty }.map {
                "--\($0.name)) words='\($0.choices.joined(separator: " "))' ;; "
            }
            let fallback = words.isEmpty ? "" : "((COMP_CWORD == 2)) && words='\(words.joined(separator: " "))'; "
            let names = (flags.map { "--" + $0.name } + ["--help"]).joined(separator: " ")
            return
                "    \(name)) case $3 in \(choices.joined())*) \(fallback)[[ $2 == -* ]] && words='\(names)' ;; esac ;;\n"
        }
        return """
            _\(program)() {
              local words=
              ((COMP_CWORD == 1)) && words='\(families.map(\.name).joined(separator: " ")) --help --version'
              ((COMP_CWORD > 1)) && case ${COMP_WORDS[1]} in
            \(arms.joined())  esac
              mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
            }
            complete -o default -F _\(program) \(program)

            """
    }

    package var zshCompletions: String {
        let arms = families.map { name, words, flags in
            let specs = flags.map {
                "'*--\($0.name)\($0.value == nil ? "" : ":value:" + ($0.choices.isEmpty ? "_files" : "(\($0.choices.joined(separator: " ")))"))'"
            }
            return
                "  \(name)) _arguments \(specs.joined(separator: " ")) \(words.isEmpty ? "" : "'1:action:(\(words.joined(separator: " ")))' ")'*:file:_files' ;;\n"
        }
        let first = "if ((CURRENT == 2)); then compadd \(families.map(\.name).joined(separator: " ")); return; fi\n"
        return "#compdef \(program)\n\(first)shift words; ((CURRENT--))\ncase $words[1] in\n\(arms.joined())esac\n"
    }

    package var fishCompletions: String {
        families.flatMap { name, words, flags in
            let inside = "complete -c \(program) -n '__fish_seen_subcommand_from \(name)'"
            return ["complete -c \(program) -f -n __fish_use_subcommand -a \(name)"]
                + words.map { "\(inside) -a \($0)" }
                + flags.map {
                    "\(inside) -l \($0.name)\($0.choices.isEmpty ? $0.value == nil ? "" : " -r" : " -xa '\($0.choices.joined(separator: " "))'") -d \($0.help.shellWord)"
                }
        }
        .joined(separator: "\n") + "\n"
    }

    /// The commands by their first word, with their second words and all their flags.
    private var families: [(name: String, words: [String], flags: [Flag])] {
        commands.grouped { $0.words[0] }.map {
            ($0[0].words[0], $0.flatMap { $0.words.dropFirst() }, $0.flatMap(\.flags).distinct(by: \.name))
        }
    }
}
