import Model
import PKI
import PinReading
import SourceScan
import Support
import Verdicts

/// What a package's code holds that is written as a pin, or is a CA beside code that narrows trust, and that was not read.
enum UnreadPins {
    private static let prefix: String = "sha256/"
    private static let longestPEM: Int = 4096
    /// Pictures, sounds and documents hold no code.
    private static let skippedEndings: [String] = [
        ".png", ".jpg", ".jpeg", ".webp", ".car", ".mp3", ".mp4", ".ttf", ".otf", ".md", ".html", ".txt",
    ]

    static func gaps(in code: CompiledCode, beside sources: [PinSource]) throws(InputError) -> [PinSource] {
        let read = Set(
            sources.flatMap(\.policies).flatMap(\.pins).map(\.pin) + sources.flatMap(\.loosePins)
                + sources.flatMap(\.statedAnchors).flatMap(\.bundled.keys).map(\.pin))
        var pins: [(entry: String, pin: Pin)] = []
        var authorities: [(entry: String, certificate: Certificate)] = []
        var narrowsTrust = false
        try PackageFiles(path: code.package).forEachEntry { files, entry, reported throws(InputError) in
            guard !code.isIgnored(reported), !skippedEndings.contains(where: entry.hasEnding) else { return }
            let isJava = entry.hasSuffix(".dex") || entry.hasSuffix(".class")
            try files.stream(entry, overlapping: isJava ? longestPEM : prefix.count + Pin.sha256Length + 1) { window in
                // The reader of DEX files accounts for their pins.
                if !entry.hasSuffix(".dex") { pins += spelt(in: window).map { (reported, $0) } }
                guard isJava else { return }
                narrowsTrust = narrowsTrust || window.find("setCertificateEntry") != nil
                authorities += certificates(in: window).map { (reported, $0) }
            }
        }
        let ofPins = pins.filter { !read.contains($0.pin) }.grouped(by: \.entry).map { same in
            gap(
                in: same[0].entry, of: code,
                "which hosts it pins to \(listed(same.map(\.pin.base64).distinct, limit: 3))"
            ) { $0.literals = same.map(\.pin).distinct }
        }
        let ofRoots = authorities.filter {
            narrowsTrust && $0.certificate.traits.contains(.authority) && !read.contains($0.certificate.pin)
        }.grouped(by: \.entry).map { same in
            let all = same.map(\.certificate).distinct
            return gap(
                in: same[0].entry, of: code, "which hosts trust only \(listed(all.map(\.label.quoted), limit: 3))"
            ) {
                ($0.certificates, $0.namesCertificates) = (all.map(NearbyPins.Bundled.init), true)
            }
        }
        return ofPins + ofRoots
    }

    private static func gap(in entry: String, of code: CompiledCode, _ what: String, fill: (inout NearbyPins) -> Void)
        -> PinSource
    {
        var draft = SourceDraft(file: code.path(of: entry), client: .generic)
        draft.leaveOpen(at: Place(draft.file), what)
        var nearby = NearbyPins()
        nearby.path = entry
        fill(&nearby)
        draft.loosePins = Set(nearby.literals)
        draft.describeGap(by: nearby)
        return draft.finish()
    }

    private static func spelt(in window: ArraySlice<UInt8>) -> [Pin] {
        var found: [Pin] = []
        var rest = window
        while let mark = rest.find(prefix), found.count < Limits.fewestInBundle {
            rest = rest[mark.upperBound...]
            // curl's prefix has a second slash.
            let digest = [rest, rest.dropFirst()].lazy.compactMap {
                Base64.strict(String(decoding: $0.prefix(Pin.sha256Length), as: UTF8.self))
            }.first { $0.count == 32 }
            if let digest { found.append(Pin(digest: digest)) }
        }
        return found
    }

    private static func certificates(in window: ArraySlice<UInt8>) -> [Certificate] {
        var found: [Certificate] = []
        var rest = window
        while let start = rest.find("-----BEGIN CERTIFICATE-----"), found.count < Limits.chainCertificates {
            let block = rest[start.lowerBound...].prefix(longestPEM)
            rest = rest[start.upperBound...]
            guard let end = block.find("-----END CERTIFICATE-----") else { continue }
            found += Certificate.all(inLiteral: String(decoding: block[..<end.upperBound], as: UTF8.self))
        }
        return found
    }
}
