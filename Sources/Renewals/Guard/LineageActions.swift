import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

/// The changes that can be made to one lineage. Its files are read and written with the rights of the client's user.
package struct LineageActions {
    package let lineage: Lineage
    package let user: Account
    package let kept: KeptFolder
    let client: any ChangeableClient.Type
    let machine: Machine

    package init(_ lineage: Lineage, finder: LineageFinder) throws(InputError) {
        guard let client = acmeClients.first(where: { $0.name == lineage.client }) as? any ChangeableClient.Type,
            lineage.keyPath != nil
        else {
            throw InputError(
                lineage.place, "pinwatch cannot change the files in which \(lineage.client) keeps \(lineage.name)")
        }
        self.client = client
        self.lineage = lineage
        machine = finder.machine
        user = LineageActions.user(of: lineage, runs: client.runs(of: lineage, on: machine))
        kept = KeptFolder(path: client.keptFolder(of: lineage), user: user)
    }

    /// Nil if pinwatch cannot change this client's files. It reads nothing that could fail.
    package init?(ifChangeable lineage: Lineage, finder: LineageFinder) {
        do { try self.init(lineage, finder: finder) } catch { return nil }
    }

    /// Where no schedule tells, it is the owner of the key's folder, unless the key is closed to that user.
    private static func user(of lineage: Lineage, runs: [ScheduledRun]) -> Account {
        let users = runs.filter { !$0.isInContainer }.compactMap(\.user)
        let named = lineage.user ?? users.first { $0 != "root" } ?? users.first
        if let account = named.flatMap(Account.init(named:)) { return account }
        let key = lineage.keyPath ?? ""
        guard let owner = Account(ownerOf: lineage.keyFolder) else { return .current }
        return owner.acting { Files.starts(key, with: "") } ? owner : Account(ownerOf: key) ?? owner
    }

    package var livePaths: [String] { client.livePaths(of: lineage) }
    package var hasArchive: Bool { client.hasArchive }
    var runs: [ScheduledRun] { client.runs(of: lineage, on: machine) }

    /// What shows that the client runs where this machine's programs are out of its reach.
    package var container: Place? {
        let ownRuns = runs
        let mounts = ownRuns.first { $0.mounts(lineage.keyFolder) }
        let scheduled = ownRuns.allSatisfy(\.isInContainer) ? ownRuns.first?.place : nil
        return lineage.foreignPaths ?? mounts?.place ?? scheduled
            ?? (ownRuns.isEmpty && isVolume ? Place(lineage.origin) : nil)
    }

    /// The client's account is among these files, and its program is not on this machine.
    private var isVolume: Bool {
        let above = [lineage.keyFolder.folder, lineage.keyFolder.folder.folder]
        let programs =
            (above + client.usualPlaces(on: machine)).map { $0.joining(client.name) } + [
                client.program(of: nil, on: machine)
            ]
        return above.contains { Files.isFolder($0.joining("accounts")) || Files.isFolder($0.joining("ca")) }
            && !programs.contains { $0.hasPrefix("/") && Files.isProgram($0) }
    }

    package func canHold(_ pair: PairBytes) -> Bool { client.canHold(pair.leaf.key.kind, in: lineage) }

    /// The same lineage, with its files and its schedule as they are now.
    package func reread() throws(InputError) -> LineageActions {
        let finder = LineageFinder(environment: machine.environment, paths: machine.given)
        let found = finder.lineages(at: [lineage.origin])
        guard var reread = found.lineages.first(where: { $0.keyPath == lineage.keyPath }) else {
            throw found.errors.first ?? InputError(file: lineage.origin, "no longer holds \(lineage.name)")
        }
        reread.user = user.name
        return try LineageActions(reread, finder: finder)
    }

    /// Nil for a client that has none.
    package func lock() throws -> ForeignLock.Kind? { try client.lock(of: lineage, on: machine) }

    /// The pair that the client has in service, whole or not. Nil if a half cannot be read.
    package var present: StoredPair? {
        guard let key = lineage.key, let leaf = lineage.leafInUse ?? lineage.leaf else { return nil }
        let chains = [lineage.certificates] + lineage.earlier.map(\.certificates)
        return chains.first { $0.first == leaf }.map { StoredPair($0, key: key) }
    }

    /// The pairs that the client has had, whole or not, the last first. With `evenIfDeleted`, also those of an earlier
    /// lineage of this name, which may have been deleted because they were revoked.
    package func pairs(evenIfDeleted: Bool = false) -> [StoredPair] {
        let stored = kept.pairs()
        let keys = lineage.earlier.compactMap(\.key) + [lineage.key].compactMap(\.self) + stored.map(\.key)
        let clientPairs = ([lineage.certificates] + lineage.earlier.reversed().map(\.certificates)).compactMap {
            chain in
            keys.first { $0.key == chain.first?.key }.map { key in
                stored.first { $0.isWhole && $0.leaf == chain[0] } ?? StoredPair(chain, key: key)
            }
        }
        let all = !hasArchive ? stored + clientPairs : evenIfDeleted ? clientPairs + stored : clientPairs
        return all.distinct(by: \.name).filter { !lineage.revoked.contains($0.leaf) }
    }

    /// The pair that a hold has kept aside.
    package func refusedPair(of hold: Hold) -> StoredPair? { kept.pairs().first { Hold.Leaf($0.leaf) == hold.refused } }

    /// `isPresent` tells that the client's settings and other files are still those of this pair.
    package func keep(_ pair: StoredPair, as status: StoredPair.Status, isPresent: Bool = true) throws {
        let notes = try user.acting { () throws -> StoredPair.Notes? in
            guard isPresent else { return nil }
            let names = client.authoritySettings
            let values = names.isEmpty ? [:] : try client.settings(of: lineage, on: machine).values(of: names)
            let isPaused = lineage.guardState.hold != nil
            return StoredPair.Notes(authority: values, due: isPaused ? nil : lineage.statedDue)
        }
        try kept.keep(pair, as: status, notes: notes, companions: isPresent ? client.companions(of: lineage) : [])
    }

    /// Edits that are written as the client's user.
    package func edit(_ edits: inout TextEdits, _ change: (inout TextEdits) throws -> Void) throws {
        edits.writer = user
        try change(&edits)
    }

    package func keepKey(kind: PublicKey.Kind, in edits: inout TextEdits) throws {
        try edit(&edits) { try client.keepKey(of: lineage, kind: kind, in: &$0, on: machine) }
    }

    /// Returns the script's path.
    package func addHook(_ script: HookScript, in edits: inout TextEdits) throws -> String {
        edits.writer = user
        try edits.write(
            kept.markPath, [HookScript.mark + ", so that `pinwatch check` misses the hook if it goes."], mode: 0o600)
        return try client.addHook(script, to: lineage, in: &edits, on: machine)
    }

    package func removeHook(in edits: inout TextEdits) throws {
        try edit(&edits) { try client.removeHook(from: lineage, in: &$0) }
    }

    package func addReload(_ lines: [String], in edits: inout TextEdits) throws {
        try edit(&edits) { try client.addReload(lines, to: lineage, in: &$0) }
    }

    /// The edits under which the client orders nothing before `end`.
    package func pause(until end: Date, in edits: inout TextEdits) throws -> Hold.Pause? {
        guard let leaf = present?.leaf, let due = lineage.due else { return nil }
        let values = client.pauseSettings(until: end, for: leaf, isDue: due < end)
        edits.writer = user
        let earlier = try client.settings(of: lineage, on: machine).set(values, in: &edits)
        return Hold.Pause(end: end, settings: values, earlier: earlier)
    }

    /// Ends a pause of the client's orders.
    package func lift(_ pause: Hold.Pause?, in edits: inout TextEdits) throws {
        guard let pause else { return }
        try edit(&edits) {
            try client.settings(of: lineage, on: machine).revert(pause.settings, to: pause.earlier, in: &$0)
        }
    }

    package func command(ordering names: [String], kind: PublicKey.Kind) throws -> String? {
        try client.command(ordering: names, for: lineage, kind: kind)
    }
}

/// What the client runs.
extension LineageActions {
    /// How deep the scripts that a hook names are followed.
    private static let deepestScript: Int = 3

    /// Its hooks and what its schedule runs afterwards. The hooks of a client in a container are not this machine's.
    package func deployment() throws -> [ClientCommand] {
        let hooks = container == nil ? try client.deployment(of: lineage, on: machine) : []
        let sequels = try runs.flatMap { run in
            try run.sequels().map { (line: $0.line, user: $0.user, place: run.place) }
        }
        return hooks.map(scheduled)
            + sequels.distinct(by: \.line).map { sequel in
                var command = scheduled(ClientCommand("what \(sequel.place) runs next", shell: sequel.line))
                // Whoever owns the file gets no rights through it.
                let owner = Account(ownerOf: sequel.place.file).flatMap { $0.isRoot ? nil : $0 }
                command.user = owner ?? sequel.user.flatMap(Account.init(named:)) ?? user
                return command
            }
    }

    /// Nil if the client's files do not show a command that would work. The advice is then given in words.
    package func advisedCommand(ordering names: [String], kind: PublicKey.Kind) -> String? {
        do { return try command(ordering: names, kind: kind) } catch { return nil }
    }

    /// The scripts that run the client. Their other lines are no part of `deployment`.
    package var scripts: [String] { runs.filter(\.isInScript).map(\.place.file).distinct }

    /// Whether one of `words` is in the deployment's commands, in the scripts that they name or in the schedule's file.
    package func deploymentMentions(_ words: [String]) throws -> Bool {
        var texts = try deployment().map { ([$0.title] + $0.words).joined(separator: " ") }
        var found = texts + scripts
        var seen: Set<String> = []
        for _ in 0..<LineageActions.deepestScript {
            let paths = found.flatMap { $0.split { " \t\n\"';&|=()".contains($0) } }.map(String.init)
            let scripts = paths.filter { $0.hasPrefix("/") && seen.insert($0).inserted }.filter {
                Files.starts($0, with: "#!") || $0.folder == kept.path
            }
            found = try scripts.compactMap { try Files.readIfPresent($0)?.decoded }.map { text in
                text.lines.filter { !$0.trimmed.hasPrefix("#") }.joined(separator: "\n")
            }
            texts += found
        }
        return texts.contains { text in words.contains { text.contains($0) } }
    }

    /// The shell command `hook`, as the client would run it for the pair that it has.
    package func calling(_ hook: String) -> ClientCommand {
        let (arguments, variables) = client.hookInput(for: lineage)
        let line = ([hook] + arguments.map(\.shellWord)).joined(separator: " ")
        return scheduled(ClientCommand("the hook", shell: line, variables: variables))
    }

    /// How the client would call its hook for the pair that it has.
    package func hookCall() throws -> HookCall? {
        let (arguments, variables) = client.hookInput(for: lineage)
        return try HookCall.detect(event: arguments, environment: variables)
    }

    /// A lineage in `work` that has `pair`, and that runs as this one does.
    package func copy(holding pair: PairBytes, in work: String, finder: LineageFinder) throws -> LineageActions {
        let path = try user.acting { try client.copy(lineage, holding: pair, to: work, on: machine) }
        let found = finder.lineages(at: [path])
        guard var copy = found.lineages.first else {
            throw found.errors.first ?? InputError(file: path, "holds no lineage")
        }
        copy.user = user.name
        return try LineageActions(copy, finder: finder)
    }

    package func order(for key: PrivateKey, in work: String) throws -> Order {
        var order = try user.acting {
            let pair = PairBytes(lineage.certificates, key: key.pem)
            _ = try client.copy(lineage, holding: pair, to: work, on: machine)
            return try client.order(pair, like: lineage, in: work, on: machine)
        }
        order.command = scheduled(order.command)
        return order
    }

    /// The variables that the schedule sets in a way that only its shell can follow.
    package var undecidedVariables: [String] { runs.first?.undecided.sorted() ?? [] }

    /// With the user, the variables and the folder of the scheduled command.
    package func scheduled(_ command: ClientCommand) -> ClientCommand {
        var adjusted = command
        let run = runs.first
        adjusted.user = user
        adjusted.variables = (run?.variables ?? [:]).merging(command.variables) { $1 }
        adjusted.folder = command.folder ?? run?.folder
        return adjusted
    }
}
