/// The lines that change in one text file.
package struct FileDifference: Sendable {
    package struct Hunk: Sendable {
        package let oldLine: Int
        package let newLine: Int
        package let old: [String]
        package let new: [String]

        package init(oldLine: Int, newLine: Int, old: [String], new: [String]) {
            self.oldLine = oldLine
            self.newLine = newLine
            self.old = old
            self.new = new
        }
    }

    package let path: String
    package let isNew: Bool
    package let hunks: [Hunk]

    package init(path: String, isNew: Bool, hunks: [Hunk]) {
        self.path = path
        self.isNew = isNew
        self.hunks = hunks
    }
}
