import Support

/// What a set of findings is about. A problem can end only by a later result for the same scope.
package enum Scope: Hashable, Sendable {
    /// By `host:port`.
    case endpoint(String)
    /// The config, the apps and the files that they name.
    case catalog
    /// pinwatch itself, and its network.
    case monitor
    case stateFile
    /// The alert channels themselves.
    case channels
    case failureReports
    /// A Certificate Transparency source, by its position in the config.
    case feed(Int)
    /// The hook's work on one certificate, or the admission webhook's on one object.
    case hook(String)
    /// The reading of other machines' reports, and what shows only between them.
    case machines
    /// What one other machine reports.
    case machine(String)

    package var isHook: Bool { if case .hook = self { true } else { false } }

    package var isOfMachines: Bool { if case .machine = self { true } else { self == .machines } }

    /// Its name in the state file.
    package var storedName: String {
        switch self {
        case .endpoint(let name): name
        case .catalog: "fleet"
        case .monitor: "monitor"
        case .stateFile: "state file"
        case .channels: "alert channels"
        case .failureReports: "failure reports"
        case .machines: "all machines"
        case .machine(let name): "machine \(name)"
        case .feed(let position): "ct \(position)"
        case .hook(let certificate): "hook \(certificate)"
        }
    }

    package init(storedName name: String) {
        if let fixed = [Scope.catalog, .monitor, .stateFile, .channels, .failureReports, .machines].first(where: {
            $0.storedName == name
        }) {
            self = fixed
        } else if let position = name.removingPrefix("ct ").flatMap({ Int($0) }) {
            self = .feed(position)
        } else {
            self =
                name.removingPrefix("hook ").map(Scope.hook) ?? name.removingPrefix("machine ").map(Scope.machine)
                ?? .endpoint(name)
        }
    }
}

extension Scope: Codable {
    package init(from decoder: any Decoder) throws { self.init(storedName: try String(from: decoder)) }
    package func encode(to encoder: any Encoder) throws { try storedName.encode(to: encoder) }
}
