extension String {
    /// Safe as text or as an attribute's value, in HTML and in XML.
    package var markupEscaped: String {
        printable.unicodeScalars.map { ["&": "&amp;", "<": "&lt;", ">": "&gt;", "\"": "&quot;"][$0] ?? String($0) }
            .joined()
    }
}
