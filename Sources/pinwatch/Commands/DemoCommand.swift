import Arguments
import Checks
import Daemon
import Demo
import Loading
import Output
import Planning
import Support
import System

enum DemoCommand: Command {
    private static let keep: Flag = Flag("keep", "DIR", help: "Leave the lab's files in this new or empty folder.")

    private static let serve: Flag = Flag(
        "serve", help: "Then serve the dashboard of a made-up shop's fleet, until interrupted.")

    static let spec: CommandSpec = CommandSpec(
        "demo", summary: "Run a lab of servers and apps on loopback.",
        details: """
            It makes CAs, keys and app files afresh, starts the servers and probes them as `check` does. Nothing \
            leaves this machine. The lab's lockouts are meant, so it exits 0.
            """, flags: [keep, serve, .listen, .format],
        examples: ["See the 36 outcomes": "demo", "Keep the files, to try `gate` on them": "demo --keep lab"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let demo = try Demo(keepIn: invocation[keep], environment: console.environment)
        let (evaluation, byDevice) = try await demo.check()
        var text = evaluation.labText(rows: demo.scenarios, columns: demo.apps, console.style) + "\n"
        text += byDevice.deviceLabText(console.style) + "\n"
        let (atCDN, pins) = demo.outlookAtCDN
        text += atCDN.cdnLabText(recommending: pins, console.style) + "\n"
        if invocation.has(keep) {
            let config = demo.folder.joining("pinwatch.yaml")
            let chain = demo.folder.joining("chains/new-key.pem")
            text += "Stop that chain before it is deployed:\n"
            text +=
                "  pinwatch gate --config \(config.shellWord) --chain \(chain.shellWord) \(demo.scenarios[0].host)\n"
        } else {
            text += "Run `pinwatch demo --keep DIR` to keep the lab's files and try `gate` on them.\n"
        }
        try console.print(
            invocation.wantsJSON
                ? evaluation.json.adding([
                    "byDevice": byDevice.json, "behindCDN": atCDN.json.adding(["recommended": pins.entries]),
                ]).pretty : text)
        if invocation.has(serve) {
            var daemonOptions = DaemonOptions()
            daemonOptions.listen = try invocation.listenAddress()
            let shop = try await ShopDemo(in: demo.folder.joining("shop"))
            var daemon = try await Daemon(shop.loaded, daemonOptions)
            try console.print(
                """

                A made-up shop has 3 apps, 36 releases and 30 hosts. To act on its dashboard, give the write token \(shop.writeToken)
                For its audit, run: pinwatch audit --config \((shop.loaded.configPath ?? "").shellWord) --output audit.html
                The dashboard is at http://\(daemon.address)/ until you press Ctrl-C.

                """)
            await daemon.run()
            withExtendedLifetime((demo, shop)) {}
        }
        return evaluation.isUndecided || byDevice.isUndecided ? ExitCode.failed : 0
    }
}
