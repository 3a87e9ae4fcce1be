import Documents
import Support

/// Percent of users by version, from a CSV as an analytics console exports it.
package func adoptionShares(in file: InputFile) throws(InputError) -> [(version: String, share: Double)] {
    let rows = try CSV.rows(in: file)
    func columns(_ cells: [String]) -> (version: Int, users: Int)? {
        let names = cells.map { $0.lowercased() }
        let counts = ["user", "device", "install", "share", "percent", "count"].lazy.compactMap { word in
            names.firstIndex { $0.contains(word) && !$0.contains("version") && !$0.contains("new") }
        }
        guard let version = names.firstIndex(where: { $0.contains("version") || $0.contains("release") }),
            let users = counts.first, users != version
        else { return nil }
        return (version, users)
    }
    guard let top = rows.firstIndex(where: { columns($0.cells) != nil }),
        let (version, users) = columns(rows[top].cells)
    else {
        throw InputError(file: file.name, "has no header with a column for the version and one for its users")
    }
    let isPercent = ["share", "percent", "%"].contains(where: rows[top].cells[users].lowercased().contains)
    var counts: [(version: String, users: Double)] = []
    for (cells, place) in rows[(top + 1)...]
    where cells.joined().contains(where: \.isNumber) && cells != rows[top].cells
        && !cells.contains(where: { $0.lowercased().contains("total") })
    {
        guard cells.count > max(version, users), !cells[version].isEmpty,
            cells.dropFirst(rows[top].cells.count).allSatisfy(\.isEmpty)
        else {
            throw InputError(place, "the row does not fit the header; quote any number that holds a comma")
        }
        guard let count = number(cells[users], isPercent: isPercent || cells[users].hasSuffix("%")) else {
            throw InputError(place, "\(cells[users].quoted) is not a number of users")
        }

        counts.append((bareVersion(cells[version]), count))
    }
    let total = counts.map(\.users).reduce(0, +)
    guard total > 0 else { throw InputError(file: file.name, "lists no users") }
    return counts.grouped(by: \.version).map {
        ($0[0].version, ($0.map(\.users).reduce(0, +) / total * 1e8).rounded() / 1e6)
    }
}

/// Consoles write a version as "v4.2" or "4.2 (420)", and a spreadsheet may make it "4,2".
private func bareVersion(_ cell: String) -> String {
    var name = Substring(String(cell.map { $0 == "," ? "." : $0 }))
    if name.first.map("vV'".contains) == true, name.dropFirst().first?.isNumber == true { name = name.dropFirst() }
    if name.hasSuffix(")"), let open = name.lastIndex(of: "("), Int(name[open...].dropFirst().dropLast()) != nil {
        name = name[..<open]
    }
    return name.trimmed
}

/// Users are whole, so a mark before each three digits groups them. In a percentage it is the decimal mark.
private func number(_ cell: String, isPercent: Bool) -> Double? {
    let text = cell.filter { !$0.isWhitespace && $0 != "%" && $0 != "'" }
    let isGrouped = [",", "."].contains { (mark: Character) in
        let groups = text.split(separator: mark, omittingEmptySubsequences: false)
        return groups.count > 1 && (1...3).contains(groups[0].count) && !text.hasPrefix("0")
            && groups.dropFirst().allSatisfy { $0.count == 3 } && groups.joined().allSatisfy(\.isNumber)
    }
    if !isPercent, isGrouped { return Double(text.filter(\.isNumber)) }
    return Double(String(text.map { $0 == "," ? "." : $0 })).flatMap { (0...1e12).contains($0) ? $0 : nil }
}
