import Checks
import FoundationEssentials
import Output
import Planning
import Support

extension Overview {
    /// The whole dashboard as one file. Strangers' text travels as JSON, and the script sets it only as text.
    /// The page's policy lets nothing else run or load.
    package var dashboardPage: String {
        typealias Files = PackageResources
        let data = dashboardData(isLive: interval != nil).compact.utf8.split(
            separator: UInt8(ascii: "<"), omittingEmptySubsequences: false)
        let script = PageTemplate(
            Files.nodes_js, Files.summary_js, Files.hosts_js, Files.host_js, Files.timeline_js, Files.lists_js,
            Files.wall_js,
            interval == nil ? [] : Files.actions_js, Files.page_js)
        return PageTemplate(Files.dashboard_html).filled([
            "style": PageTemplate(Files.base_css, Files.dashboard_css, Files.timeline_css, Files.wall_css).text,
            "script": script.text,
            "headline": headline.text.markupEscaped,
            "time": evaluation.time.iso,
            "data": data.map { String(decoding: $0, as: UTF8.self) }.joined(separator: "\\u003c"),
        ])
    }
}
