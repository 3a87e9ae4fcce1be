import Model
import Support
import Verdicts

/// What `devices` prints with no chain.
extension [Device] {
    private var rows: [(device: Device, store: DeviceStore, roots: Int)] {
        let roots = DeviceRoot.all
        return flatMap { device in
            device.stores.map { store in (device, store, roots.count { $0.stores.contains(store.bit) }) }
        }
    }

    package func tableText(_ style: Style) -> String {
        let header: [Style.Cell] = ["device", "alias", "store", "roots", "source"].map { ($0, .bold) }
        let cells = rows.map { device, store, roots -> [Style.Cell] in
            [
                (device.name, .plain), (device.alias ?? "", .dim), (store.title, .plain), (String(roots), .plain),
                (store.source + (store.isInferred ? " (inferred)" : ""), .dim),
            ]
        }
        return
            (style.table([header] + cells) + [
                "",
                "The table is of \(DeviceStore.tableDate). `pinwatch devices --chain FILE` shows where a chain ends on each.",
            ]).asLines
    }

    package var tableJSON: JSON {
        let devices = rows.grouped(by: \.device).map { own in
            JSON([
                "device": own[0].device.name, "alias": own[0].device.alias,
                "stores": own.map {
                    JSON([
                        "store": $0.store.title, "roots": $0.roots, "inferred": $0.store.isInferred,
                        "source": $0.store.source,
                    ])
                },
            ])
        }
        return JSON(["schema": 1, "tableDate": DeviceStore.tableDate, "devices": devices])
    }
}

extension DeviceSurvey {
    /// Versions that fare alike share a line. A version whose states differ has one for each.
    package func text(advice: String?, _ style: Style) -> String {
        func end(_ row: Row) -> String { row.root.map { "ends at \($0.label)" } ?? row.result.detail }
        let lines = rows.grouped(by: \.device).flatMap { own -> [(device: Device?, title: String, row: Row)] in
            let kinds = own.grouped(by: end)
            return kinds.map { (kinds.count == 1 ? $0[0].device : nil, listed($0.map(\.state.title)), $0[0]) }
        }
        let cells = lines.grouped { [$0.row.device.platform.rawValue, end($0.row), $0.device == nil ? $0.title : ""] }
            .map { alike -> [Style.Cell] in
                let outcome = alike[0].row.result.outcome
                return [
                    (alike[0].device == nil ? alike[0].title : alike.compactMap(\.device).title, .plain),
                    (outcome.rawValue, outcome.ink), (end(alike[0].row), .plain),
                ]
            }
        let notes =
            rows.compactMap(\.result.assumption).distinct
            + rows.filter { $0.state.store.isInferred || $0.device.nearestKnown.level != $0.device.level }.map {
                "\($0.device.title) is judged with \($0.state.store.isInferred ? "an inferred store" : "the roots of \($0.state.store.title)")."
            }
            + [
                "The table is of \(DeviceStore.tableDate). Names, pins and the server's TLS settings are not judged here."
            ]
        let title = "\(chain.leaf.label), from \(chain.issuer?.label ?? chain.leaf.names.issuer)"
        return
            ([style(title, .bold)] + style.table(cells, indent: "    ") + [""] + (advice.map { [style($0), ""] } ?? [])
            + notes.map { style($0, .dim) }).asLines
    }

    /// A device's own members are those of its worst state.
    package func json(advice: String?) -> JSON {
        func json(_ row: Row) -> JSON {
            JSON([
                "outcome": row.result.outcome.rawValue, "reason": row.result.reason?.rawValue,
                "detail": row.root == nil ? row.result.detail : nil,
                "root": row.root?.label, "pin": row.root?.pin, "note": row.result.assumption,
            ])
        }
        let devices = rows.grouped(by: \.device).map { own in
            json(own.first { $0.result.outcome == .refused } ?? own.first { $0.root == nil } ?? own[0]).adding([
                "device": own[0].device.name, "alias": own[0].device.alias,
                "stores": own.map { json($0).adding(["store": $0.state.title]) },
            ])
        }
        return JSON(["schema": 1, "tableDate": DeviceStore.tableDate, "devices": devices, "fix": advice])
    }
}
