import Support
import Testing

@testable import Machines

struct MachineNameTests {
    func sample(_ cluster: String, hostname: String) -> MetricFamily.Sample {
        MetricFamily.Sample(["job": "node", "instance": "10.0.0.5:9100", "cluster": cluster, "hostname": hostname], 1)
    }

    @Test func twoMachinesWithOneInstanceAreToldApartAlsoWhenOneHasGone() {
        let (alive, gone) = (sample("us", hostname: "web-us"), sample("eu", hostname: "web-eu"))
        let names = MachineNames(running: [alive], past: [alive, gone], known: [])
        #expect([alive, gone].map(names.name) == ["us/10.0.0.5:9100", "eu/10.0.0.5:9100"])
    }

    @Test func aMachineThatWasOnlyLabelledOtherwiseKeepsItsName() {
        let (now, before) = (sample("us", hostname: "web"), sample("old", hostname: "web"))
        let names = MachineNames(running: [now], past: [now, before], known: [])
        #expect([now, before].map(names.name) == ["10.0.0.5:9100", "10.0.0.5:9100"])
    }
}
