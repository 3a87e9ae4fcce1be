import Model
import PKI
import Support

/// What a malformed pin looks like, and what was probably meant.
package struct PinDiagnosis {
    /// `the pin "abc": it looks like ...`
    package let description: String
    package let fix: String

    package init(_ text: String) {
        let make = "Make the pin with `pinwatch pin FILE`, from the certificate or key."
        let body = ["sha256//", "sha256/", "sha1/"].lazy.compactMap { text.trimmed.removingPrefix($0) }.first ?? text
        if text.contains("-----BEGIN") || text.contains("PRIVATE KEY")
            || (body.count > 56 && Base64.tolerant(body)?.first == 0x30)
        {
            description = "a pin that looks like a whole key or certificate, not its hash"
            fix =
                KeyMaterial.publicKey(inText: body).map {
                    "Its pin is \($0.pin). Write that, with the prefix that this client asks for, if any."
                } ?? make
            return
        }
        let bare = text.trimmed
        let digits = bare.filter { $0 != ":" && $0 != " " }
        let meant = Pin(pasted: bare)
        var look: String
        if bare.isEmpty {
            look = "it is empty"
        } else if digits.allSatisfy(\.isHexDigit), [40, 64].contains(digits.count) {
            look = "it looks like hex, perhaps a certificate's fingerprint, where base64 is expected"
        } else if meant != nil {
            look = "it is not written as this client needs"
            if bare.contains(where: \.isWhitespace) || bare != text { look = "it holds white space" }
            if !bare.hasSuffix("=") { look = "it lacks its = padding" }
            if bare.contains("-") || bare.contains("_") { look = "it looks like URL-safe base64" }
            if bare.hasPrefix("sha256/"), bare == text { look = "its prefix or form is another client's" }
        } else if let bytes = Base64.tolerant(bare.removingPrefix("sha256/") ?? bare) {
            look =
                bytes.count == 20 ? "it looks like a SHA-1 hash" : "it is \(counted(bytes.count, "byte")) long, not 32"
        } else {
            look = "it is not base64"
        }
        description = "the pin \(text.quoted): \(look)"
        fix = meant.map { "Write it as \($0), with the prefix that this client asks for, if any." } ?? make
    }
}
