import SourceScan
import Verdicts

/// Hand-written checks of a `SecTrust`, in Swift, Objective-C, Kotlin or C#. Only what narrows trust is a sign.
enum AppleTrustCode: PinningLibrary {
    static let signs: [String] = ["SecTrust", "serverTrust", "SecCertificateCopy"]

    static func sources(in reader: CodeReader) -> [PinSource] {
        let code = reader.code
        guard !BundledCertificatesCode.isEvaluatorInUse(reader) else { return [] }
        let additions = reader.calls("SecTrustSetAnchorCertificatesOnly").filter { call in
            code.arguments(at: call + 1).last.map { reader.evaluator.truth(of: $0) == false || code.text($0) == "0" }
                == true
        }
        // The system's roots must be let in again wherever the anchors are set, and not just for some hosts.
        let anchors =
            reader.calls("setAnchorCertificates").filter { code[$0 - 2].is("af") }
            + reader.calls("SecTrustSetAnchorCertificates").filter { call in
                !checksSignature(at: call, in: reader)
                    && !additions.contains { addition in
                        code.functions(around: addition).first?.position == code.functions(around: call).first?.position
                            && Set(reader.evaluator.openConditions(around: addition)).isSubset(
                                of: reader.evaluator.openConditions(around: call))
                    }
            }
        let keys =
            reader.calls(
                "SecTrustCopyKey", "SecTrustCopyPublicKey", "SecCertificateCopyKey", "SecCertificateCopyPublicKey")
            + reader.live("publicKeys").filter { code[$0 - 2].is("af") }
        let certificates =
            reader.calls("SecCertificateCopyData")
            + reader.live("certificates").filter { code[$0 - 2].is("af") && !code[$0 - 4].is("bundle", "main") }
        let copies = (keys + certificates).filter {
            (takesServersChain(code) || isGivenServersChain(at: $0, in: reader)) && mayBeCompared(at: $0, in: code)
        }
        let equalities =
            code.mentions("SecTrustGetCertificateAtIndex", "SecTrustCopyCertificateChain")
            ? reader.calls("CFEqual") : []
        let what = "which hosts this check of the server's trust is for, or what it accepts"
        guard !copies.isEmpty || !equalities.isEmpty else { return reader.ownAnchors(at: anchors, orGap: what) }
        return reader.gap(
            atFirstOf: anchors + copies + equalities, what, comparesCertificates: anchors.isEmpty && keys.isEmpty)
    }

    /// The trust is made for a chain that is no server's, such as that of a signed token.
    private static func checksSignature(at index: Int, in reader: CodeReader) -> Bool {
        let code = reader.code
        return code.mentions("SecTrustCreateWithCertificates") && code.mentions("SecPolicyCreateBasicX509")
            && !takesServersChain(code) && !isGivenServersChain(at: index, in: reader)
    }

    private static func takesServersChain(_ code: Code) -> Bool {
        code.mentions(
            "SecTrustGetCertificateAtIndex", "SecTrustCopyCertificateChain", "SecTrustCopyKey", "SecTrustCopyPublicKey",
            "serverTrust", "ServerTrustEvaluating")
    }

    /// A file that has the server's chain calls the function around `index`.
    private static func isGivenServersChain(at index: Int, in reader: CodeReader) -> Bool {
        reader.code.functions(around: index).contains {
            reader.tree.callers(of: $0).contains { takesServersChain($0.code) }
        }
    }

    /// False if the function only shows or logs what it has copied.
    private static func mayBeCompared(at index: Int, in code: Code) -> Bool {
        guard let body = code.functions(around: index).first?.body else { return true }
        // A Swift function of one expression gives its result with no `return`.
        let givesAnswer = code[body.lowerBound - 2].is("Bool")
        return givesAnswer
            || body.contains { position in
                let word = code[position].text.lowercased()
                return code[position].is("==", "!=", "throw", "cancelAuthenticationChallenge")
                    || (code[position].is("return") && code[position + 1].line == code[position].line
                        && !code[position + 1].is("}"))
                    || (code[position].kind == .word
                        && ["equal", "contains", "sha", "hash", "digest", "compare", "match"].contains(
                            where: word.contains))
            }
    }
}
