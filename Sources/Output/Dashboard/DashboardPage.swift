import FoundationEssentials
import PinCore

extension Overview {
    /// The whole dashboard as one file. Strangers' text travels as JSON, and the script sets it only as text.
    /// The page's policy lets nothing else run or load.
    package var dashboardPage: String {
        let nonce = UUID().uuidString
        let data = dashboardData.compact.utf8.split(separator: UInt8(ascii: "<"), omittingEmptySubsequences: false).map
        { String(decoding: $0, as: UTF8.self) }
        return """
            <!doctype html>
            <html lang="en">
            <head>
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta name="color-scheme" content="light dark">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; img-src data:; \
            connect-src 'self'; style-src 'nonce-\(nonce)'; script-src 'nonce-\(nonce)'">
            <link rel="icon" href="data:,">
            <title>pinwatch</title>
            <style nonce="\(nonce)">\(dashboardStyle)</style>
            </head>
            <body>
            <header>
              <strong class="brand">pinwatch</strong>
              <nav><a href="#coverage">Coverage</a><a href="#findings">Findings</a><a href="#forecast">Forecast</a>\
            <a href="#history">History</a></nav>
              <span id="age"></span>
            </header>
            <p id="stale" role="alert" hidden></p>
            <main>
              <noscript><p>\(headline.text.markupEscaped) As of \(report.time.iso). The rest needs JavaScript.</p></noscript>
              <section id="summary" aria-live="polite"></section>
              <section id="coverage" class="panel">
                <div class="bar">
                  <h2>Pin coverage</h2>
                  <input id="filter" type="search" placeholder="Filter by host or owner" aria-label="Filter">
                  <select id="sort" aria-label="Order">
                    <option value="worst">Worst first</option><option value="name">By name</option>
                    <option value="until">By expiry</option><option value="danger">By next lockout</option>
                  </select>
                  <label><input id="troubled" type="checkbox"> Problems only</label>
                </div>
                <div id="matrix"></div>
              </section>
              <div class="pair">
                <section id="findings" class="panel"></section>
                <section id="forecast" class="panel"></section>
              </div>
              <section id="reports" class="panel" hidden></section>
              <section id="history" class="panel"></section>
            </main>
            <footer id="basis"></footer>
            <script id="data" type="application/json">\(data.joined(separator: "\\u003c"))</script>
            <script nonce="\(nonce)">\(dashboardScript)</script>
            </body>
            </html>

            """
    }
}

extension String {
    /// Safe as text or as an attribute's value, in HTML and in XML.
    var markupEscaped: String {
        printable.unicodeScalars.map { ["&": "&amp;", "<": "&lt;", ">": "&gt;", "\"": "&quot;"][$0] ?? String($0) }
            .joined()
    }
}
