import Documents
import Model
import PKI
import PinReading
import SourceScan
import Support
import System
import Verdicts

/// An IPA, an `.app` or an `.xcarchive`. Each extension and watch app is a bundle with an Info.plist of its own.
enum ApplePackage {
    /// Nil if the files hold no app.
    static func contents(of files: PackageFiles) throws(InputError) -> AppContents? {
        let endings = [
            ".app/Info.plist", ".appex/Info.plist", ".app/Contents/Info.plist", ".appex/Contents/Info.plist",
        ]
        let plists = files.entries.filter {
            !$0.contains("__MACOSX/") && endings.contains(where: files.name.joining($0).hasSuffix)
        }.sorted { ($0.count, $0) < ($1.count, $1) }
        guard let main = plists.first else { return nil }
        var contents = AppContents()
        var executable: String?
        for path in plists {
            let root = try InfoPlist.root(of: try files.read(path))
            if path == main {
                contents.builds = [InfoPlist.build(in: root)]
                contents.id = root["CFBundleIdentifier"]?.text
                contents.version = root["CFBundleShortVersionString"]?.text
                let name =
                    root["CFBundleExecutable"]?.text
                    ?? files.name.joining(main).folder.fileStem
                executable = [name, "MacOS/" + name].map(main.folder.joining).first(where: files.entries.contains)
            }
            contents.sources += try InfoPlist.sources(in: root)
        }
        var code = CompiledCode(package: files.name)
        var linksTrustKit = false
        if let executable {
            var isFirst = true
            try files.stream(executable, overlapping: 32) { window in
                if isFirst { code.isEncrypted = MachO.isEncrypted(window) }
                isFirst = false
                linksTrustKit = linksTrustKit || window.find("TSKPinnedDomains") != nil
            }
        }
        contents.packages = [code]
        let trustKit =
            files.entries.first {
                $0.firstMatch(of: compiledOnce(/(^|\/)TrustKit(\.framework|(_TrustKit)?\.bundle)\//)) != nil
            }
            ?? (linksTrustKit ? executable : nil)
        contents.sources =
            try files.notingFlutter(in: contents.sources)
            + gap(in: files, beside: contents.sources, trustKit: trustKit, top: main.folder)
        return contents
    }

    /// TrustKit that the Info.plist does not set up, or certificates in an app that shows no other pins.
    private static func gap(in files: PackageFiles, beside sources: [PinSource], trustKit: String?, top: String)
        throws(InputError) -> [PinSource]
    {
        let certificates = files.entries.filter { $0.folder == top && SourceTree.isCertificate($0) }
        let hasTrustKit = trustKit != nil && !sources.contains { $0.client == .trustKit }
        guard hasTrustKit || (!certificates.isEmpty && !sources.contains(where: \.constrainsAnything)) else {
            return []
        }
        var draft = SourceDraft(file: files.name, client: hasTrustKit ? .trustKit : .alamofire)
        draft.leaveOpen(
            at: Place(files.name),
            "what its compiled code does with \(hasTrustKit ? "TrustKit" : "the certificates that it bundles")")
        var nearby = NearbyPins()
        nearby.path = files.name.fileName
        var bundled: [Certificate] = []
        for entry in hasTrustKit ? [] : certificates {
            let file = try files.read(entry)
            bundled += (try? KeyMaterial(file))?.certificates ?? []
        }
        nearby.certificates = bundled.map(NearbyPins.Bundled.init)
        nearby.hosts = bundled.flatMap(\.hostNames).distinct
        draft.describeGap(by: nearby)
        return [draft.finish()]
    }
}

/// The start of a Mach-O file, by Apple's `mach-o/loader.h` and `fat.h`.
private enum MachO {
    private static let encryptionCommands: [Int] = [0x21, 0x2C]

    /// The store encrypts an app's code, and sets `cryptid`. A universal file is judged by its first slice.
    static func isEncrypted(_ bytes: ArraySlice<UInt8>) -> Bool {
        func word(_ offset: Int) -> Int { bytes.dropFirst(offset).prefix(4).reversed().reduce(0) { $0 << 8 | Int($1) } }
        let start = word(0) == 0xBEBA_FECA ? Int(UInt32(word(16)).byteSwapped) : 0
        guard word(start) | 1 == 0xFEED_FACF else { return false }
        var command = start + (word(start) & 1 == 1 ? 32 : 28)
        for _ in 0..<min(word(start + 16), 1024) {
            if encryptionCommands.contains(word(command)) { return word(command + 16) != 0 }
            command += word(command + 4)
        }
        return false
    }
}
