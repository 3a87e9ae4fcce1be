import Documents
import Model
import PKI
import PinReading
import SourceScan
import Support
import System
import Verdicts

/// OkHttp's hosts and pins, as compiled code gives them. Whatever is not recovered is a gap.
struct DexPins {
    /// Callers are followed this many levels above the constructor of a pin, and this many methods are run.
    private static let levels: Int = 5
    private static let mostMethods: Int = 256

    /// What each builder gets, on each path through each method that is run.
    private var builders: [[DexPin]] = []
    private var isIncomplete: Bool = false
    private var spelt: [(pin: Pin, file: String)] = []
    private let package: String

    static func sources(in archive: Archive) throws(InputError) -> [PinSource] {
        let entries = archive.entries.filter { $0.hasSuffix(".dex") }
        var pins = DexPins(package: archive.name)
        if entries.reduce(0, { $0 + archive.size(of: $1) }) <= Limits.dexBytes {
            pins.read(try entries.map { entry throws(InputError) in try archive.read(entry, limit: Limits.dexBytes) })
            return pins.sources
        }
        for entry in entries {
            try archive.stream(entry, overlapping: "sha256/".count + Pin.sha256Length) { window in
                pins.noteStrings(in: window, file: "\(archive.name)!\(entry)")
                if window.find(DexProgram.marker) != nil { pins.isIncomplete = true }
            }
        }
        return pins.sources
    }

    static func sources(in file: InputFile) -> [PinSource] {
        var pins = DexPins(package: file.name)
        pins.read([file])
        return pins.sources
    }

    private init(package: String) { self.package = package }

    private mutating func read(_ files: [InputFile]) {
        for file in files { noteStrings(in: file.bytes[...], file: file.name) }
        let program = DexProgram(files.map(DexFile.init))
        if program.files.contains(where: \.isCutShort) { isIncomplete = true }
        let constructors = program.pinConstructors()
        let interpreter = Interpreter(program, constructors: constructors)
        interpreter.relevant = Set(constructors.map(\.method))
        var callers = program.callers(of: constructors.map(\.method))
        // With no caller, the constructor has been moved into code that the app runs in some other way.
        if constructors.contains(where: { callers[$0.method] == nil && $0.method.name != "<init>" }) {
            isIncomplete = true
        }
        var level = callers.values.joined().distinct(by: \.method)
        for height in 1...DexPins.levels where !level.isEmpty {
            interpreter.relevant.formUnion(level.map(\.method))
            guard interpreter.relevant.count <= DexPins.mostMethods else { return isIncomplete = true }
            let results = level.map { (body: $0, paths: interpreter.pins(addedBy: $0)) }
            // A helper that is handed its builder is judged with its caller, which may add more to it.
            let open = results.filter {
                $0.paths?.joined().allSatisfy { $0.isKnown && $0.builder != nil } != true
                    || $0.paths?.joined().isEmpty == true && height == 1
            }
            callers = height == DexPins.levels ? [:] : program.callers(of: open.map(\.body.method))
            for (body, paths) in results
            where callers[body.method] == nil && !(height == 1 && DexPins.isOkHttpsOwn(body.method)) {
                builders += (paths ?? []).flatMap { $0.grouped(by: \.builder) }
                isIncomplete = isIncomplete || paths == nil
            }
            level = callers.values.joined().distinct(by: \.method).filter { body in
                !open.contains { $0.body.method == body.method }
            }
        }
        isIncomplete = isIncomplete || program.isExhausted
    }

    /// `Builder.add`, or the constructor's bridge, which every unshrunk app has whether it pins or not.
    private static func isOkHttpsOwn(_ method: DexFile.Method) -> Bool {
        method.owner.contains("okhttp")
            || method.parameters == ["Ljava/lang/String;", "[Ljava/lang/String;"] && method.result == method.owner
    }

    private mutating func noteStrings(in bytes: ArraySlice<UInt8>, file: String) {
        for (prefix, length) in [("sha256/", Pin.sha256Length), ("sha1/", Pin.sha1Length)] {
            var rest = bytes
            while let mark = rest.find(prefix), spelt.count < Heap.mostItems {
                rest = rest[mark.upperBound...]
                let digest = Base64.strict(String(decoding: rest.prefix(length), as: UTF8.self))
                if let digest, Fingerprint.lengths.contains(digest.count), rest.count >= length {
                    spelt.append((Pin(digest: digest), file))
                }
            }
        }
    }

    private var sources: [PinSource] {
        let byHost = builders.flatMap { $0.filter { $0.host != nil }.grouped(by: \.host) }.grouped { $0[0].host }
        // Paths or builders that differ on a host are alternatives, such as production and staging.
        let undecided = byHost.filter { lists in
            lists.joined().contains { $0.pin == nil } || Set(lists.map { Set($0.map(\.pin)) }).count > 1
        }.compactMap { $0[0][0].host }
        let exact = builders.map { $0.filter { $0.isKnown && !undecided.contains($0.host ?? "") } }.filter {
            !$0.isEmpty
        }.distinct { Set($0.map { [$0.host, $0.pin] }) }.map(source)
        return exact + gap(hosts: undecided, beside: Set(exact.flatMap(\.policies).flatMap(\.pins).map(\.pin)))
    }

    private func source(of builder: [DexPin]) -> PinSource {
        var draft = SourceDraft(file: package, client: .okHttp)
        for same in builder.grouped(by: \.host) {
            draft.add(same.compactMap(\.pin).distinct, hosts: [(same[0].host ?? "").punycoded], at: Place(same[0].file))
        }
        return draft.finish()
    }

    private func gap(hosts: [String], beside declared: Set<Pin>) -> [PinSource] {
        let unsettled = builders.joined().filter { $0.host.map(hosts.contains) ?? true }
        let reached = unsettled.flatMap { added in
            PinLiteral.pins(in: added.pin ?? "").map { (pin: $0.pin, file: added.file) }
        }
        let loose = (reached + spelt.filter { !declared.contains($0.pin) }).distinct(by: \.pin)
        guard !loose.isEmpty || !unsettled.isEmpty || isIncomplete else { return [] }
        var draft = SourceDraft(file: package, client: .okHttp)
        draft.loosePins = Set(loose.map(\.pin))
        let what =
            loose.isEmpty
            ? "which hosts and pins its code gives OkHttp"
            : "which hosts its code pins to \(listed(draft.loosePins.map(\.base64).sorted()))"
        draft.leaveOpen(at: Place(package), what)
        var nearby = NearbyPins()
        nearby.path = (loose.first?.file ?? unsettled.first?.file)?.entryName ?? package.fileName
        nearby.hosts = hosts
        nearby.literals = loose.map(\.pin)
        draft.describeGap(by: nearby)
        return [draft.finish()]
    }
}
