import Model
import PKI
import PinReading
import SourceScan
import Support
import System
import Verdicts

extension SourceTree {
    /// Names that say that an app pins, through a library that is not in the tree.
    private static let pinningNames: [String] = [
        "certificatePins", "sslPins", "tlsPins", "publicKeyPins", "spkiPins", "SPKI_PINS", "TLS_PINS",
        "pinnedPublicKeys", "pinnedCertificates",
    ]

    func contents() throws(InputError) -> AppContents {
        var files: [InputFile] = []
        let otherPlists = try xcodeSettings().filesOfOtherBuilds.filter { $0.hasEnding(".plist") }
        leaveOut { otherPlists.contains($0.fileName) }
        for path in paths where SourceTree.isShipped(path) {
            let signs = appFormats.flatMap { $0.signs(inTreeFile: path) }
            let mayHoldLiterals = SourceTree.isCode(path) || SettingsFormat.isSettings(path)
            guard !signs.isEmpty || mayHoldLiterals,
                let file = try SourceTree.read(path, ifItHolds: signs, orLiterals: mayHoldLiterals)
            else { continue }
            files.append(file)
        }
        let copies = LibraryCopies(
            root: root, paths: paths, files: files.filter { SourceTree.isCode($0.name) }.compactMap(code(in:)))
        let matching = files.filter {
            !copies.holds(path: $0.name) && !(SourceTree.isCode($0.name) && code(in: $0).map(copies.holds) == true)
        }
        let foreign = Set(files.map(\.name)).subtracting(matching.map(\.name))
        leaveOut { copies.holds(path: $0) || foreign.contains($0) }
        var found: [(path: String, sources: [PinSource])] = []
        for file in matching {
            var contents: AppContents?
            let text = file.searchable[...]
            for format in appFormats
            where contents == nil && format.signs(inTreeFile: file.name).contains(where: { text.find($0) != nil }) {
                contents = try format.contents(of: file, in: FileContext(tree: self))
            }
            if let contents { found.append((file.name, try contents.sources.map(notingAnUnnamedConfig))) }
        }
        let lost = try LostPinFiles.sources(
            among: (paths + emptyPaths).filter(SourceTree.isShipped), read: Set(found.map(\.path)))
        let (sources, literals) = accounted(
            withoutBuiltCopies(settlingRivalConfigs(chosenVariants(of: found))) + ForeignTrustCode.sources(in: self),
            in: matching)
        if let unread { throw unread }
        var contents = AppContents(
            sources: lost + IgnoredPlatformPins.noted(in: sources, ifFlutter: usesDartsOwnClient))
        let inventory = try Inventory(self, live: literals, sources: sources)
        contents.packages = [inventory.code].compactMap(\.self)
        contents.sources = contents.sources.map { source in
            guard var nearby = source.draft.nearby else { return source }
            var draft = source.draft
            nearby.holders = inventory.holders
            draft.describeGap(by: nearby)
            return draft.finish()
        }
        return contents
    }

    private func accounted(_ read: [PinSource], in files: [InputFile]) -> (sources: [PinSource], literals: [PinLiteral])
    {
        let code = files.filter { SourceTree.isCode($0.name) || $0.name.contains(".gradle") }.compactMap(code(in:))
            .filter { !SourceTree.isBuilt($0) }
        let readFiles = Set(read.map(\.file))
        let settings = files.filter {
            SettingsFormat.isSettings($0.name) && !$0.name.contains(".gradle") && !readFiles.contains($0.name)
        }.map(SettingsFile.init)
        let unreadSettings = settings.filter {
            !$0.literals.allSatisfy { $0.wasRead(by: read) } || $0.namesPlugIn != nil
        }
        let tables = unreadSettings.compactMap(\.source)
        let differing = tables.flatMap(\.policies).grouped(by: \.pattern).filter {
            Set($0.map { Set($0.pins.map(\.pin)) }).count > 1
        }
        let sources =
            read
            + Alternatives.leaving(
                Set(differing.map { $0[0].pattern }), undecidedIn: tables, "several files of settings differ")
        let literals =
            (code.flatMap { PinLiteral.all(in: $0, tree: self) } + unreadSettings.flatMap(\.literals)).filter(
                isReferredTo)
        return (
            Accounting(tree: self, literals: literals).addingGaps(to: sources + pinningElsewhere(beside: sources)),
            literals
        )
    }

    /// Code reads a value of Gradle's, other than in a getter that nothing calls.
    private func isRead(fromGradle name: String) -> Bool {
        let others = files(mentioning: name, kind: "resources") { $0.hasEnding(".xml") }
        let renamed = files(mentioning: name, kind: "gradle") { $0.contains(".gradle") }.compactMap(code(in:)).contains
        { script in
            script.tokens.indices.contains { index in
                script[index].text.contains(name) && !script[index + 1].is(":", "=")
                    && !script.tokens.contains {
                        $0.line == script[index].line && $0.kind == .string && $0.text == name
                    }
            }
        }
        return !others.isEmpty || renamed
            || code(mentioning: name).contains { file in
                file.uses[name, default: []].contains { use in
                    guard let getter = file.functions(around: use).first?.name,
                        let property = getter.removingPrefix("get")
                    else { return true }
                    return [getter, property.prefix(1).lowercased() + property.dropFirst()].contains { word in
                        code(mentioning: word).contains { other in
                            other.uses[word, default: []].contains { other[$0 - 1].is(".", ":") }
                        }
                    }
                }
            }
    }

    /// A string resource or a value of Gradle's counts only if some code names it.
    private func isReferredTo(_ literal: PinLiteral) -> Bool {
        if literal.place.file.contains(".gradle"), let key = literal.key, paths.contains(where: SourceTree.isCode) {
            return isRead(fromGradle: key)
        }
        guard literal.place.file.folder.fileName.hasPrefix("values"), let name = literal.name else { return true }
        return !paths.contains(where: SourceTree.isCode) || !code(mentioning: name).isEmpty
            || code(mentioning: "getIdentifier").count > 0 || code(mentioning: "R.string").isEmpty
    }

    /// The gap of an app that hands a library its pinner or its pins, while none of its own code shows any.
    private func pinningElsewhere(beside sources: [PinSource]) -> [PinSource] {
        guard !sources.contains(where: { SourceTree.isCode($0.file) && ($0.constrainsAnything || $0.hasUnreadPinning) })
        else { return [] }
        let buildsPinner = code(mentioning: "CertificatePinner").contains { code in
            code.uses["CertificatePinner", default: []].contains { code[$0 + 2].is("Builder", "DEFAULT") }
        }
        for name in SourceTree.pinningNames + (buildsPinner ? [] : ["certificatePinner"]) {
            for code in code(mentioning: name)
            where SourceTree.isShipped(code.file) && !filesThatRefuseNothing.contains(code.file)
                && !SourceTree.isBuilt(code)
            {
                let reader = CodeReader(code: code, tree: self)
                let uses =
                    name == "certificatePinner"
                    ? reader.calls(name).filter { !code.inside($0 + 1).isEmpty } : reader.live(name)
                if !uses.isEmpty {
                    return reader.gap(
                        atFirstOf: uses, "which hosts and pins its \(name) has: they come from outside this tree")
                }
            }
        }
        return []
    }

    /// A built bundle only repeats the source, where there is one.
    private func withoutBuiltCopies(_ sources: [PinSource]) -> [PinSource] {
        let written = sources.filter { code(at: $0.file).map(SourceTree.isBuilt) != true }
        return written.contains { Language(path: $0.file) == .script } ? written : sources
    }

    /// A resource in a build type or a flavour replaces the one of that name in main.
    private func chosenVariants(of found: [(path: String, sources: [PinSource])]) -> [PinSource] {
        found.grouped { $0.path.replacing(compiledOnce(/src\/\w+\/(?=res\/)/), with: "") }.flatMap {
            same -> [PinSource] in
            // Gradle's order: a variant, a build type, the flavours, and main.
            let tiers: [(String) -> Bool] = [
                { $0.contains("Release/") }, { $0.contains("/release/") }, { !$0.contains("src/main/") }, { _ in true },
            ]
            let best = tiers.lazy.map { isIn in same.filter { isIn($0.path) } }.first { !$0.isEmpty } ?? same
            let open = best.first { SourceTree.flavor(of: $0.path).map(flavors.isCertain) == false }
            let chosen = open ?? best[0]
            guard open != nil || best.count > 1, let name = SourceTree.flavor(of: chosen.path),
                same.contains(where: { $0.sources.contains(where: \.constrainsAnything) })
            else { return chosen.sources }
            var draft = SourceDraft(file: chosen.path, client: .generic)
            draft.leaveOpen(
                at: Place(chosen.path), "whether the flavour \(name) is the one that ships", fix: SourceDraft.flavorFix)
            return [draft.finish()]
        }
    }

    /// A build has one network security config. If a module has several that pin a host differently, its manifests choose.
    private func settlingRivalConfigs(_ sources: [PinSource]) -> [PinSource] {
        let rivals = sources.filter { $0.client == .android }.flatMap(\.policies).filter { !$0.pins.isEmpty }
            .grouped { [$0.pattern.written, $0.place.file.folder.folder.folder.folder] }
            .filter { Set($0.map { Set($0.pins.map(\.pin)) }).count > 1 }
        let patterns = Set(rivals.map { $0[0].pattern })
        return sources.flatMap {
            $0.client == .android
                ? Alternatives.leaving(patterns, undecidedIn: [$0], "several configs differ, and the manifest chooses")
                : [$0]
        }
    }

    /// It is a Flutter app that has none of the packages which send requests through the platform.
    private var usesDartsOwnClient: Bool {
        let manifests = paths.filter { $0.fileName == "pubspec.yaml" }.compactMap(Files.readIfPossible)
        return manifests.contains { $0.mentions("flutter") }
            && !manifests.contains { IgnoredPlatformPins.platformClients.contains(where: $0.mentions) }
    }

    /// Android applies only the config that the manifest names. Its pins are judged all the same, since a build
    /// step may add the name.
    private func notingAnUnnamedConfig(_ source: PinSource) throws(InputError) -> PinSource {
        guard source.client == .android, source.constrainsAnything else { return source }
        let manifests = paths.filter { $0.fileName == "AndroidManifest.xml" }
        let name = "@xml/" + source.file.fileStem
        let signs = [name + "\"", name + "'", "networkSecurityConfig=\"$"]
        for path in manifests where try SourceTree.read(path, ifItHolds: signs) != nil { return source }
        guard let manifest = manifests.first(where: { $0.contains("src/main/") }) ?? manifests.first else {
            return source
        }
        var draft = source.draft
        draft.problems.append(
            SourceProblem(
                .pinningBypassed, at: Place(manifest),
                "No manifest names \(source.file), so Android enforces none of its pins.",
                fix: "Add android:networkSecurityConfig=\"\(name)\" to <application>, or delete the file."))
        return draft.finish()
    }
}
