import Arguments
import Channels
import FoundationEssentials
import Loading
import Model
import Output
import PinReading
import Support
import System
import Verdicts

extension Flag {
    static let config: Flag = Flag(
        "config", "FILE",
        help: "Default: $PINWATCH_CONFIG, ./pinwatch.yaml, /etc/pinwatch/pinwatch.yaml; none with --app or --pin.")
    static let environmentFile: Flag = Flag(
        "environment-file", "FILE",
        help: "Take variables from FILE too. The file `environment` beside the config is always read.")
    static let app: Flag = Flag(
        "app", "SOURCE", isRepeatable: true,
        help: "An app's pin file, package or source tree. Beside --config it is an upcoming release.")
    static let pin: Flag = Flag(
        "pin", "PIN", isRepeatable: true, help: "A pin for every host, at any level; any one will do.")
    static let caFile: Flag = Flag(
        "ca-file", "FILE", isRepeatable: true, help: "Trust these roots instead of the system's.")
    static let device: Flag = Flag(
        "device", "NAME", isRepeatable: true,
        help:
            "Judge on this version, such as android-13 or ios-16, or on a range such as android-9.. or ios-15..ios-17.")
    static let at: Flag = Flag("at", "TIME", help: "Judge as of this ISO 8601 date or instant.")
    static let connect: Flag = Flag(
        "connect", "ADDR:PORT", isRepeatable: true,
        help: "Probe this instead of resolving HOST, which stays the TLS name.")
    static let dns: Flag = Flag(
        "dns", "ADDR[:PORT]", isRepeatable: true, help: "Ask this name server instead of the system's.")
    static let timeout: Flag = Flag("timeout", "SECONDS", help: "For the whole probe of one address. Default: 10.")
    static let format: Flag = Flag("format", choices: ["text", "json"], help: "Default: text.")
    static let findingsFormat: Flag = Flag(
        "format", choices: OutputFormat.all.map(\.name), help: "Default: text.")
    static let flavor: Flag = Flag("flavor", "NAME", help: "The Gradle flavour to read from a source tree.")
    static let listen: Flag = Flag(
        "listen", "ADDR:PORT", help: "Where to serve the dashboard. Default: 127.0.0.1:7469.")
    static let output: Flag = Flag("output", "FILE", help: "The file to write; - is stdout.")
    static let state: Flag = Flag(
        "state", "FILE", help: "The history database. Default: the config's `state`, or the usual one for that config.")
    static let renewal: Flag = Flag(
        "renewal", "PATH", isRepeatable: true, help: "An ACME client's files. Default: those in the usual places.")
    static let privateKey: Flag = Flag(
        "key", "FILE", help: "The private key. An encrypted one takes PINWATCH_PASSWORD.")
    static let reason: Flag = Flag("reason", "TEXT", help: "Why, for the record.")
    static let since: Flag = Flag("since", "TIME", help: "Only from this date or instant, or this long ago, as in 30d.")
    static let verbose: Flag = Flag("verbose", help: "List every chain, however many there are.")

    static func failOn(default threshold: Severity) -> Flag {
        Flag(
            "fail-on", choices: ["warning", "critical"],
            help: "The least severity that fails. Default: \(threshold.rawValue).")
    }
}

extension [Flag] {
    /// The flags that say who judges.
    static let catalog: [Flag] = [.config, .app, .pin, .caFile, .device, .at]
    static let probing: [Flag] = [.connect, .dns, .timeout]
    /// Those of a command that acts on a server, which it can do only now.
    static let acting: [Flag] = catalog.filter { $0 != .at } + [.renewal] + probing + [.state, .format]
}

extension Invocation {
    /// How a command uses its config.
    enum Use {
        case judging
        /// It changes the state file or sends alerts, and makes no state file.
        case acting
        /// It acts, and records what it does.
        case recording
    }

    /// With the variables of the environment files.
    func options(_ console: Console, for use: Use = .judging) throws(Failure) -> Options {
        var options = try flagOptions(console)
        (options.acts, options.needsState) = (use != .judging, use == .recording)
        guard command.flags.contains(.config) else { return options }
        var notes = self[.environmentFile].map { options.readEnvironment(named: $0) } ?? []
        notes += options.readEnvironmentBesideConfig() + [ConfigPlace(options)?.note].compactMap(\.self)
        for note in notes.distinct { console.complain(note) }
        ThisProcess.setEnvironment(options.environment.filter { console.environment[$0.key] != $0.value })
        return options
    }

    private func flagOptions(_ console: Console) throws(Failure) -> Options {
        var options = Options(environment: console.environment, channelForms: serviceForms)
        options.config = self[.config]
        options.flavor = self[.flavor]
        options.state = self[.state]
        options.apps = all(.app)
        options.caFiles = all(.caFile)
        options.devices = try all(.device, Device.forms, Device.range).flatMap(\.self).distinct
        // One flag may hold curl's whole list.
        for text in all(.pin).flatMap({ $0.split(separator: ";") }).map(String.init) {
            guard let pin = Pin(pasted: text) else {
                throw .usage("--pin cannot use \(PinDiagnosis(text).description)")
            }
            options.pins.append(pin)
        }
        guard !has(.pin) || !options.pins.isEmpty else { throw .usage("--pin needs PIN") }
        options.connect = try all(.connect).map(TypedHost.init)
        options.nameServers = try all(.dns, "an IP address") { text in
            (try? TypedHost(text)).flatMap { $0.host.isAddress ? $0.with(defaultPort: 53) : nil }
        }
        options.at = try all(.at, "a date or instant such as 2027-03-15 or 2027-03-15T09:00:00Z", Date.init(iso:)).first
        options.timeout =
            try all(.timeout, "a number of seconds above 0") { Double(span: $0).flatMap { $0 > 0 ? $0 : nil } }.first
            ?? options.timeout
        return options
    }

    /// A flag's date or instant, or its span from now: ahead, or with `isPast` ago.
    func moment(_ flag: Flag, example: String, isPast: Bool = false) throws(Failure) -> Date? {
        try all(flag, "a date, an instant or a span such as \(example)") { text in
            Date(iso: text) ?? Double(span: text).map { Date() + (isPast ? -$0 : $0) }
        }.first
    }

    func hosts() throws(Failure) -> [TypedHost] { try operands.map(TypedHost.init) }
    func listenAddress() throws(Failure) -> HostPort? {
        try all(.listen, "an IP address and a port", HostPort.init(listening:)).first
    }
    var wantsJSON: Bool { self[.format] == "json" }
}
