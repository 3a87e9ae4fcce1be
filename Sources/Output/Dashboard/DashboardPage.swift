import FoundationEssentials
import Planning
import Rules
import Support

extension Overview {
    /// The whole dashboard as one file. Strangers' text travels as JSON, and the script sets it only as text.
    /// The page's policy lets nothing else run or load.
    package var dashboardPage: String {
        let data = dashboardData.compact.utf8.split(separator: UInt8(ascii: "<"), omittingEmptySubsequences: false)
        let values: [Substring: String] = [
            "nonce": UUID().uuidString,
            "style": String(decoding: PackageResources.dashboard_css, as: UTF8.self),
            "script": String(decoding: PackageResources.dashboard_js, as: UTF8.self),
            "headline": headline.text.markupEscaped,
            "time": evaluation.time.iso,
            "data": data.map { String(decoding: $0, as: UTF8.self) }.joined(separator: "\\u003c"),
        ]
        // One pass, so that a value which looks like a placeholder stays text.
        return String(decoding: PackageResources.dashboard_html, as: UTF8.self).replacing(/\{\{(\w+)\}\}/) {
            values[$0.1] ?? ""
        }
    }
}
