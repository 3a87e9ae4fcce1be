import Model
import Support
import System

extension FileDifference {
    /// Between two states of one text file.
    package init(from old: FileState, to new: FileState) throws(InputError) {
        let before = try TextEdits.lines(of: old.bytes ?? [], file: old.path)
        let after = try TextEdits.lines(of: new.bytes ?? [], file: old.path)
        self.init(path: new.path, isNew: old.content == .absent, hunks: before.hunks(to: after))
    }
}

extension FileState {
    /// The file without the change from `old` to `new`, and with whatever else has been changed in it since.
    static func reverting(from new: FileState, to old: FileState) throws(InputError) -> FileState {
        let present = try new.present()
        guard present.content != new.content else { return old }
        // What is left of a script that somebody has edited would not run.
        let isText = old.bytes != nil || (old.content == .absent && !Files.isProgram(new.path))
        guard isText, new.bytes != nil, let bytes = present.bytes, present.content != old.content else {
            return present
        }
        var lines = try TextEdits.lines(of: bytes, file: new.path)
        let original = try TextEdits.lines(of: old.bytes ?? [], file: old.path)
        for hunk in try FileDifference(from: old, to: new).hunks where !lines.revert(hunk, to: original) {
            for (earlier, made) in zip(hunk.old, hunk.new) { lines.revertWords(of: made, to: earlier) }
        }
        guard !lines.isEmpty || old.content != .absent else { return old }
        var reverted = FileState(new.path, bytes: try TextEdits.bytes(of: lines, like: bytes, file: new.path))
        reverted.writer = new.writer
        return reverted
    }
}

/// The lines of a file, or the words of a line.
extension [String] {
    fileprivate func hunks(to after: [String]) -> [FileDifference.Hunk] {
        var removed: Set<Int> = []
        var inserted: Set<Int> = []
        for change in after.difference(from: self) {
            switch change {
            case .remove(let offset, _, _): removed.insert(offset)
            case .insert(let offset, _, _): inserted.insert(offset)
            }
        }
        var hunks: [FileDifference.Hunk] = []
        var (oldLine, newLine) = (0, 0)
        while oldLine < count || newLine < after.count {
            let gone = self[oldLine...].indices.prefix(while: removed.contains)
            let come = after[newLine...].indices.prefix(while: inserted.contains)
            if !gone.isEmpty || !come.isEmpty {
                hunks.append(
                    FileDifference.Hunk(
                        oldLine: oldLine + 1, newLine: newLine + 1, old: Array(self[gone]), new: Array(after[come])))
            }
            oldLine = Swift.min(count, gone.upperBound + 1)
            newLine = Swift.min(after.count, come.upperBound + 1)
        }
        return hunks
    }

    /// False if the hunk replaced something, and is no longer there as it was.
    @discardableResult
    fileprivate mutating func revert(_ hunk: FileDifference.Hunk, to original: [String]) -> Bool {
        if hunk.new.isEmpty {
            guard firstRange(of: hunk.old) == nil else { return true }
            // What was only taken out goes back after the nearest item that stood before it.
            let before = original[..<(hunk.oldLine - 1)].reversed().first { item in count { $0 == item } == 1 }
            insert(contentsOf: hunk.old, at: before.flatMap(firstIndex(of:)).map { $0 + 1 } ?? 0)
        } else if let range = firstRange(of: hunk.new) {
            replaceSubrange(range, with: hunk.old)
        } else if hunk.old.isEmpty {
            removeAll { hunk.new.contains($0) && !original.contains($0) }
        } else {
            return false
        }
        return true
    }

    /// In the one line that still has a path which `made` had and `earlier` had not.
    fileprivate mutating func revertWords(of made: String, to earlier: String) {
        func words(_ line: String) -> [String] {
            line.split(separator: " ", omittingEmptySubsequences: false).map(String.init)
        }
        let hunks = words(earlier).hunks(to: words(made))
        let paths = hunks.flatMap(\.new).filter { $0.contains("/") }
        let found = indices.filter { words(self[$0]).contains(where: paths.contains) }
        guard found.count == 1 else { return }
        var line = words(self[found[0]])
        for hunk in hunks { line.revert(hunk, to: words(earlier)) }
        self[found[0]] = line.joined(separator: " ")
    }
}
