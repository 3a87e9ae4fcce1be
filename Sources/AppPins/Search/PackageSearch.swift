import Model
import PKI
import PinReading
import Support
import System

/// Looks for given keys in every entry of a package. Compiled code cannot be read, but an app that pins a key must
/// hold it in some form.
package enum PackageSearch {
    /// Keys for one pass, which bounds the memory for their forms.
    private static let keysInPass: Int = 250
    /// A saved release keeps about this many hashes at most.
    private static let mostKept: Int = 20_000
    /// An entry of this many bytes or more is not tried as a key or a certificate.
    private static let keyFileLimit: Int = 1 << 16
    /// `BEGIN CERTIFICATE`, and the version field of a DER certificate.
    private static let certificateMarks: [[UInt8]] = [
        Array("BEGIN CERTIFICATE".utf8), [0xA0, 0x03, 0x02, 0x01, 0x02, 0x02],
    ]

    /// The hits of each key. What cannot be searched is a hit of every key, with its cause. It blocks.
    package static func hits(of keys: [SoughtKey], in code: CompiledCode) -> [[KeyHit]] {
        if let saved = code.saved { return keys.map { hits(of: $0, in: saved, code: code) } }
        do throws(InputError) {
            let files = try PackageFiles(path: code.package)
            var all: [[KeyHit]] = []
            for start in stride(from: 0, to: keys.count, by: keysInPass) {
                all += try hits(of: Array(keys.dropFirst(start).prefix(keysInPass)), in: files, code: code)
            }
            return all
        } catch {
            return keys.map { _ in
                [KeyHit(in: code, entry: error.place.file.entryName ?? code.package.fileName, failure: error.cause)]
            }
        }
    }

    package static func has(entry name: String, in code: CompiledCode) throws(InputError) -> Bool {
        let entries =
            if let saved = code.saved { saved.hits.map(\.entry) + saved.hashes.keys } else {
                try PackageFiles(path: code.package).entries
            }
        return entries.contains { "\(code.package)!\($0)".ends(withPath: name) || name.hasPrefix($0 + "!") }
    }

    /// Those of `pins` that the entry lacks. None if it holds PEM among its code and none of them, since no hash finds PEM.
    package static func missing(_ pins: [Pin], from name: String, in code: CompiledCode) throws(InputError) -> [Pin] {
        let forms = pins.flatMap { pin in SoughtKey(pin, label: "").forms.map { (pin: pin, bytes: $0.bytes) } }
        let needles = NeedleSet(forms.map(\.bytes))
        var held: Set<Pin> = []
        var hasPEM = false
        try PackageFiles(path: code.package).forEachEntry { files, entry, reported throws(InputError) in
            guard "\(code.package)!\(reported)".ends(withPath: name) else { return }
            if files.size(of: entry) < keyFileLimit, case let file = try files.read(entry),
                let material = try? KeyMaterial(file)
            {
                held.formUnion(material.items.map(\.key.pin) + material.certificates.flatMap { SoughtKey($0).hashes })
                return
            }
            try files.stream(entry, overlapping: needles.longest) { window in
                held.formUnion(needles.matches(in: window).map { forms[$0].pin })
                hasPEM = hasPEM || window.find("-----BEGIN") != nil
            }
        }
        return hasPEM && held.isEmpty ? [] : pins.filter { !held.contains($0) }
    }

    /// What a saved release keeps: the hits of `keys`, and for keys that are not known yet, the hashes that the
    /// package spells out in base64 or hex, and the keys of its certificate files.
    package static func saving(_ code: CompiledCode, keys: [SoughtKey]) throws(InputError) -> CompiledCode {
        guard code.saved == nil else { return code }
        var saved = CompiledCode.Saved(
            keys: keys.map(\.pin).distinct, hits: Array(hits(of: keys, in: code).joined()).distinct)
        var count = 0
        try PackageFiles(path: code.package).forEachEntry { files, entry, reported throws(InputError) in
            guard count < mostKept, !entry.contains("META-INF/"), !entry.contains("_CodeSignature/") else { return }
            var found: [Pin] = []
            try files.stream(entry, overlapping: 96) {
                found += (Pin.all(inBase64: $0) + hexHashes(in: $0)).prefix(max(0, mostKept - found.count))
            }
            if files.size(of: entry) < keyFileLimit, case let file = try files.read(entry),
                file.mentions("BEGIN CERTIFICATE") || KeyMaterial.looksLikeDER(file),
                let certificates = (try? KeyMaterial(file))?.certificates, certificates.count < Limits.fewestInBundle
            {
                found += certificates.map(\.pin)
                saved.held = (saved.held ?? [:]).merging([reported: certificates.map(\.fingerprint)]) { $1 }
            }
            count += found.count
            if !found.isEmpty { saved.hashes[reported] = found.distinct }
        }
        if count >= mostKept { saved.isPartial = true }
        var kept = code
        kept.saved = saved
        return kept
    }

    private static func hits(of keys: [SoughtKey], in files: PackageFiles, code: CompiledCode) throws(InputError)
        -> [[KeyHit]]
    {
        let forms = keys.indices.flatMap { key in keys[key].forms.map { (key: key, form: $0) } }
        let needles = NeedleSet(forms.map(\.form.bytes))
        var hits = keys.map { _ in [KeyHit]() }
        try files.forEachEntry { files, entry, reported throws(InputError) in
            guard !code.isIgnored(reported) else { return }
            var found: Set<Int> = []
            try files.stream(entry, overlapping: needles.longest) { found.formUnion(needles.matches(in: $0)) }
            let asRoots = found.filter { !forms[$0].form.isHash && keys[forms[$0].key].isAuthority }
            if !asRoots.isEmpty, try isBundle(entry, in: files) { found.subtract(asRoots) }
            for key in Set(found.map { forms[$0].key }) {
                var hit = KeyHit(in: code, entry: reported, of: keys[key].label, hashes: keys[key].hashes)
                if found.contains(where: { forms[$0].key == key && forms[$0].form.isOfCertificate }) {
                    hit.isOfCertificate = true
                }
                hits[key].append(hit)
            }
        }
        return hits
    }

    private static func hits(of key: SoughtKey, in saved: CompiledCode.Saved, code: CompiledCode) -> [KeyHit] {
        let searched = saved.hits.filter { $0.failure != nil || $0.hashes.first == key.pin }
        let spelt = saved.hashes.filter { !Set($0.value).isDisjoint(with: key.hashes) }.keys.sorted()
        return
            (searched.map { KeyHit(in: code, entry: $0.entry, of: key.label, hashes: key.hashes, failure: $0.failure) }
            + spelt.map { KeyHit(in: code, entry: $0, of: key.label, hashes: key.hashes) }).distinct
    }

    private static func isBundle(_ entry: String, in files: PackageFiles) throws(InputError) -> Bool {
        var count = 0
        try files.stream(entry, overlapping: 0) { window in
            for mark in certificateMarks {
                var rest = window
                while count < Limits.fewestInBundle, let found = rest.find(mark) {
                    count += 1
                    rest = rest[found.upperBound...]
                }
            }
        }
        return count >= Limits.fewestInBundle
    }

    /// Runs of exactly 64 digits, with or without colons.
    private static func hexHashes(in window: ArraySlice<UInt8>) -> [Pin] {
        var found: [Pin] = []
        var start = window.startIndex
        for index in window.startIndex...window.endIndex {
            if index < window.endIndex, Fingerprint.isInHex(window[index]) { continue }
            if index - start == 64 || index - start == 95,
                let digest = Fingerprint.bytes(String(decoding: window[start..<index], as: UTF8.self))
            {
                found.append(Pin(digest: digest))
            }
            start = index + 1
        }
        return found
    }
}
