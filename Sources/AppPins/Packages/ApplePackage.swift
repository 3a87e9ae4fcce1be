import Documents
import Support
import Verdicts

/// An IPA, an `.app` or an `.xcarchive`. Each extension and watch app is a bundle with an Info.plist of its own.
enum ApplePackage {
    /// Nil if `paths` hold no app.
    static func contents(name: String, paths: [String], read: (String) throws(InputError) -> InputFile)
        throws(InputError) -> AppContents?
    {
        let plists = paths.filter { path in
            !path.contains("__MACOSX/")
                && [".app/Info.plist", ".appex/Info.plist", ".app/Contents/Info.plist", ".appex/Contents/Info.plist"]
                    .contains(where: path.hasSuffix)
        }
        .sorted { ($0.count, $0) < ($1.count, $1) }
        guard let main = plists.first else { return nil }
        var contents = AppContents()
        for path in plists {
            let file = try read(path)
            let root =
                PropertyList.isBinary(file)
                ? try PropertyList.binary(file) : try PropertyList.xml(try XML.root(of: file))
            if path == main {
                contents.id = root["CFBundleIdentifier"]?.text
                contents.version = root["CFBundleShortVersionString"]?.text
            }
            contents.sources += try InfoPlist.sources(in: root)
        }
        let top = main.dropLast("Info.plist".count)
        let hasCertificates = paths.contains { path in
            path.removingPrefix(String(top)).map { !$0.contains("/") && SourceTree.isCertificate($0) } == true
        }
        let hasTrustKit =
            paths.contains { $0.contains("/TrustKit.framework/") }
            && !contents.sources.contains { $0.client == .trustKit }
        if hasTrustKit || (hasCertificates && !contents.sources.contains(where: \.constrainsAnything)) {
            var draft = SourceDraft(file: name, client: hasTrustKit ? .trustKit : .alamofire)
            draft.leaveOpen(
                at: Place(name),
                "what its compiled code does with \(hasTrustKit ? "TrustKit" : "the certificates that it bundles")",
                fix: "Give the app's source tree instead.")
            contents.sources.append(draft.finish())
        }
        return contents
    }
}
