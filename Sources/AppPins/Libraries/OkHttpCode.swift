import Documents
import Model
import PinReading
import SourceScan
import Support
import System
import Verdicts

/// OkHttp's and Ktor's `CertificatePinner`. Each builder is a source of its own.
enum OkHttpCode: PinningLibrary {
    static let signs: [String] = ["CertificatePinner"]
    /// A host that is a parameter is looked for this many callers up.
    private static let callerLevels: Int = 3

    static func sources(in reader: CodeReader) -> [PinSource] {
        let code = reader.code
        guard !reader.tree.once("pinner never applied", { isNeverApplied(in: reader.tree) }) else {
            reader.tree.filesThatRefuseNothing.insert(code.file)
            return []
        }
        let builders = builderNames(in: code).flatMap { reader.calls($0) }.filter { position in
            code[position - 1].is(".")
                ? ownNames(in: code).contains(code[position - 2].text)
                : importedNames(in: code).contains(code[position].text)
        }
        let walks = builders.flatMap { additions(of: $0, in: reader) }
        // Production and staging pins in two branches must never be pooled: that would hide a lockout.
        let branching = Set(
            walks.joined().grouped(by: \.host).filter {
                Set($0.map(\.condition)).count > 1 && Set($0.map { $0.pins?.compactMap(\.text) }).count > 1
            }.compactMap { $0[0].host })
        let client: Client =
            code.uses["squareup", default: []].contains { code[$0 + 2].is("okhttp") } ? .okHttpLegacy : .okHttp
        let direct = reader.calls("CertificatePinner").filter {
            code.mentions("okhttp3", "ktor") && !code.inside($0 + 1).isEmpty
        }
        return walks.filter { !$0.isEmpty }.map {
            notingNoClient(source(of: $0, branching: branching, client: client, file: code.file), in: reader.tree)
        }
            + reader.gap(atFirstOf: direct, "which hosts and pins this CertificatePinner gets")
    }

    /// The builder's additions. If they rest on its function's parameters, one list for each call of that.
    private static func additions(of builder: Int, in reader: CodeReader) -> [[BuilderWalk.Addition]] {
        let plain = BuilderWalk(from: builder, in: BuilderWalk.Scope(evaluator: reader.evaluator)).additions
        guard !plain.allSatisfy(\.isKnown) else { return [plain] }
        for levels in 1...callerLevels {
            guard let scopes = calledScopes(around: builder, in: reader.code, tree: reader.tree, levels: levels) else {
                break
            }
            let walks = scopes.map { BuilderWalk(from: builder, in: $0).additions }
            if walks.joined().allSatisfy(\.isKnown) { return walks }
        }
        return [plain]
    }

    /// Nil if no function around `index` has parameters and callers that can be seen.
    private static func calledScopes(around index: Int, in code: Code, tree: SourceTree, levels: Int) -> [BuilderWalk
        .Scope]?
    {
        guard levels > 0, let function = code.functions(around: index).first(where: { !$0.parameters.isEmpty }),
            case let callers = tree.callers(of: function), !callers.isEmpty
        else { return nil }
        var scopes: [BuilderWalk.Scope] = []
        for (caller, position) in callers {
            let plain = BuilderWalk.Scope(evaluator: Evaluator(code: caller, tree: tree))
            for outer in calledScopes(around: position, in: caller, tree: tree, levels: levels - 1) ?? [plain] {
                guard let rounds = BuilderWalk.scopes(at: position, in: outer) else { return nil }
                let site = callers.count > 1 ? ["the call at \(caller.file.fileName):\(caller[position].line)"] : []
                scopes += rounds.map {
                    BuilderWalk.Scope(
                        evaluator: $0.evaluator.entering(function, with: caller.arguments(at: position + 1)),
                        conditions: $0.conditions + site)
                }
            }
        }
        return scopes
    }

    private static func source(
        of additions: [BuilderWalk.Addition], branching: Set<String>, client: Client, file: String
    ) -> PinSource {
        var draft = SourceDraft(file: file, client: client)
        if additions.contains(where: { $0.pins == nil }) {
            draft.nearby = NearbyPins()
            draft.nearby?.lacksPins = true
        }
        for same in additions.grouped(by: \.host) {
            guard let host = same[0].host else {
                draft.leaveOpen(at: same[0].place, "which hosts and pins this CertificatePinner gets")
                continue
            }
            var policy = Policy(
                pattern: draft.pattern(host.punycoded, includeSubdomains: false, at: same[0].place),
                place: same[0].place)
            let written = branching.contains(host) ? [] : same.flatMap { $0.pins ?? [] }
            policy.pins = written.compactMap {
                draft.pin($0.text ?? "", level: .any, at: $0.place, host: policy.pattern.written)
            }
            policy.hasUndecidedPins = branching.contains(host) || same.contains { $0.pins == nil }
            policy.lists = written.isEmpty && !policy.hasUndecidedPins ? [] : [.any]
            let conditions = same.map(\.condition).filter { !$0.isEmpty }.distinct
            policy.condition = conditions.isEmpty ? nil : listed(conditions, joiner: "or")
            if policy.hasUndecidedPins {
                draft.undecided(
                    at: same[0].place, host: policy.pattern.written,
                    "which pins \(host) gets\(policy.condition.map { ": that depends on \($0)" } ?? "")")
            }
            draft.add(policy)
        }
        return draft.finish()
    }

    /// A tree that builds its own clients, and gives none of them a pinner. Its pins are judged all the same, since a
    /// library may be handed them.
    private static func notingNoClient(_ source: PinSource, in tree: SourceTree) -> PinSource {
        guard !tree.isOneFile, let place = source.policies.first?.place,
            tree.once("clients without pinner", { hasOnlyPlainClients(tree) })
        else { return source }
        var draft = source.draft
        draft.problems.append(
            SourceProblem(
                .pinningBypassed, at: place,
                "No OkHttpClient in this tree is given a CertificatePinner, so its pins may not be enforced.",
                fix: "Pass it to the client's certificatePinner(), or delete it."))
        return draft.finish()
    }

    private static func hasOnlyPlainClients(_ tree: SourceTree) -> Bool {
        !tree.code(mentioning: "ertificatePinner").contains {
            $0.mentions("certificatePinner", "setCertificatePinner", "handleChallenge", "check")
        }
            && tree.code(mentioning: "OkHttpClient").contains { code in
                code.uses["OkHttpClient", default: []].contains { code[$0 + 2].is("Builder") }
            }
    }

    /// Clients are given a pinner only behind constants that are false.
    private static func isNeverApplied(in tree: SourceTree) -> Bool {
        let files = tree.code(mentioning: "ertificatePinner")
        let uses = files.flatMap { code in
            (code.uses["certificatePinner", default: []] + code.uses["setCertificatePinner", default: []]
                + code.uses["handleChallenge", default: []])
                .filter {
                    code[$0 + 1].is("(") && !code.inside($0 + 1).isEmpty && code.function(at: $0) == nil
                        && !code.inside($0 + 1).contains { code[$0].is("DEFAULT") }
                }.map {
                    (code, $0)
                }
        }
        return !uses.isEmpty && uses.allSatisfy { Evaluator(code: $0, tree: tree).isDead($1) }
    }

    /// `CertificatePinner`, and what an import calls it.
    private static func ownNames(in code: Code) -> [String] {
        ["CertificatePinner"]
            + code.uses["CertificatePinner", default: []].filter { code[$0 + 1].is("as") }.map { code[$0 + 2].text }
    }

    /// What the file calls the builder without its outer class.
    private static func importedNames(in code: Code) -> [String] {
        code.uses["CertificatePinner", default: []].compactMap { position in
            guard code[position + 2].is("Builder", "*") else { return nil }
            if code[position - 1].is("="), code[position - 3].is("typealias") { return code[position - 2].text }
            return !code.isImport(at: position)
                ? nil : code[position + 3].is("as") ? code[position + 4].text : "Builder"
        }
    }

    private static func builderNames(in code: Code) -> [String] { (["Builder"] + importedNames(in: code)).distinct }
}
