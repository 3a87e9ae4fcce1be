import SourceScan
import Support
import System

/// The files of a tree that are a copy of a pinning library, or of its demo, whatever the folder is called. They are
/// known by what they define, so the app's own code beside them is still read.
struct LibraryCopies {
    private static let names: [String] = [
        "TrustKit", "AFNetworking", "Alamofire", "SocketRocket", "Starscream", "RNSslPinning",
        "react-native-ssl-pinning", "react-native-ssl-public-key-pinning", "http_certificate_pinning",
        "ssl_pinning_plugin",
    ]
    private static let packages: [String] = [
        "okhttp3.", "com.squareup.okhttp", "io.ktor.", "com.datatheorem.", "org.conscrypt", "org.apache.http",
        "org.bouncycastle", "org.spongycastle", "org.thoughtcrime.ssl.",
    ]
    private static let types: [String] = [
        "ServerTrustPolicy", "SRWebSocket", "RCTSRWebSocket", "SRPinningSecurityPolicy", "SSLSecurity",
        "FoundationSecurity", "ASIHTTPRequest", "GCDAsyncSocket", "WiFiClientSecure", "WiFiClientSecureCtx",
    ]
    private static let trustKitFiles: [String] = [
        "TSK", "TrustKit.", "TrustKit+", "parse_configuration", "configuration_utils", "reporting_utils",
        "ssl_pin_verifier", "public_key_utils", "pinning_utils",
    ]
    /// A demo lies at most this many folders above a library's file.
    private static let demoLevels: Int = 3

    /// Each ends in a slash.
    private var folders: [String] = []
    private var hasTrustKit: Bool = false
    private var hasAFNetworking: Bool = false

    /// `files` are those with a sign of pinning.
    init(root: String, paths: [String], files: [Code]) {
        let inner = paths.filter { $0.folder.joining("") != root.joining("") && $0.folder != "" }
        folders = inner.filter(LibraryCopies.isManifest).map { $0.folder + "/" }
        for code in files {
            guard let name = LibraryCopies.library(definedIn: code) else { continue }
            hasTrustKit = hasTrustKit || name == "TrustKit"
            hasAFNetworking = hasAFNetworking || name == "AFNetworking"
            let above = sequence(first: code.file.folder) { $0.folder }.prefix(LibraryCopies.demoLevels + 1).prefix {
                $0.count >= root.count - 1 && $0 != "/"
            }
            for folder in above {
                let demos = Files.namesIfListable(in: folder.joining(".")).filter {
                    $0.firstMatch(of: compiledOnce(/(?i)demo|example|sample/)) != nil
                        && ($0.contains(name) || (folder.fileName.contains(name) && folder.count > root.count))
                }
                folders += demos.map { folder.joining($0) + "/" }
            }
        }
    }

    func holds(path: String) -> Bool { folders.contains(where: path.hasPrefix) }

    func holds(_ code: Code) -> Bool {
        let name = code.file.fileName
        let isC = code.language == .c || code.language == .objectiveC
        return LibraryCopies.library(definedIn: code) != nil
            || (isC && hasTrustKit && LibraryCopies.trustKitFiles.contains(where: name.hasPrefix))
            || (isC && hasAFNetworking && name.prefixMatch(of: compiledOnce(/AF(URL|HTTP|Security)/)) != nil)
    }

    private static func isManifest(_ path: String) -> Bool {
        let name = path.fileName
        if name == "plugin.xml" || names.contains(where: { name == $0 + ".podspec" }) { return true }
        guard name == "pubspec.yaml" || name == "package.json", let text = Files.readIfPossible(path)?.decoded else {
            return false
        }
        return text.firstMatch(of: compiledOnce(/"?name"?\s*:\s*"?([\w-]+)/)).map { names.contains(String($0.1)) }
            == true
    }

    private static func library(definedIn code: Code) -> String? {
        if code.uses["kTSKPinnedDomains", default: []].contains(where: {
            code[$0 - 1].is("const", "TSKGlobalConfigurationKey", "*")
        }) {
            return "TrustKit"
        }
        // SDKs carry AFNetworking's policy under prefixes of their own.
        let modes = code.uses.filter { $0.key.hasSuffix("SSLPinningModeNone") }.flatMap(\.value)
        if modes.contains(where: { code[$0 + 1].is(",", "=") && code[$0 - 1].is("{") })
            || (!modes.isEmpty
                && code.uses["implementation", default: []].contains { code[$0 + 1].text.hasSuffix("SecurityPolicy") })
        {
            return "AFNetworking"
        }
        func defines(_ type: String) -> Bool {
            code.uses[type, default: []].contains {
                code[$0 - 1].is("class", "enum", "protocol", "implementation") && !code[$0 + 1].is(";")
            }
        }
        if defines("ServerTrustEvaluating") && defines("PublicKeysTrustEvaluator") { return "Alamofire" }
        if let type = types.first(where: defines) { return type == "ServerTrustPolicy" ? "Alamofire" : type }
        let package = code.uses["package"]?.first.map { code.text(code.expression(from: $0 + 1)) + "." } ?? ""
        return packages.first(where: package.hasPrefix)
    }
}
