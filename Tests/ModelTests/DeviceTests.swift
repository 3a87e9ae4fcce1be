import Fixtures
import Model
import Testing

struct DeviceTests {
    @Test(arguments: [
        ("android-13", "android-13"), ("API-33", "android-13"), ("Android 12L", "android-12.1"),
        ("android-7.0", "android-7"), ("api-27", "android-8.1"), ("ios-16.4.1", "ios-16.4"), ("api-15", "api-15"),
    ])
    func eachSpellingNamesOneDevice(text: String, name: String) { #expect(Device(name: text)?.name == name) }

    @Test(arguments: [
        "", "android", "android-", "android-1e3", "ios-20", "api-0", "windows-11", "..ios-15", "ios-16..ios-15",
        "android-9..ios-15", "ios-15..ios-16..ios-17", "api-99999999999999999999",
    ])
    func whatIsNoDeviceIsRefused(text: String) { #expect(Device.range(text) == nil) }

    @Test(arguments: [
        ("android-7..android-8", [24, 25, 26, 27]), ("api-24..api-26", [24, 25, 26]), ("android-15..", [35, 36, 37]),
        ("ios-17..", [17, 18, 26]), ("android-11..13", [30, 31, 32, 33]), ("android-19..", [39]),
    ])
    func aRangeHasEveryVersionBetweenItsEnds(text: String, levels: [Int]) {
        #expect(devices(text).map(\.level) == levels)
    }

    @Test func theTableHasEveryVersionAndEveryRowIsRead() {
        #expect(DeviceStore.known(on: .android).map(\.level) == Array(24...37))
        #expect(DeviceStore.known(on: .ios).map(\.level) == Array(12...18) + [26])
        let roots = DeviceRoot.all
        #expect(DeviceStore.all.allSatisfy { store in roots.count { $0.stores.contains(store.bit) } > 100 })
    }

    @Test(arguments: [
        ("ISRG Root X1", "api-24", "api-25"), ("ISRG Root X2", "api-33", "api-34"),
        ("ISRG Root X2", "ios-15", "ios-16"),
        ("GTS Root R4", "api-28", "api-29"), ("Sectigo Public Server Authentication Root R46", "api-34", "api-35"),
    ])
    func aRootComesWithTheVersionThatAddedIt(name: String, before: String, first: String) {
        let own = DeviceStore.Selection(DeviceRoot.all.filter { $0.name == name }.map(\.stores))
        #expect(own.isDisjoint(with: stores(before)) && own.isSuperset(of: stores(first)))
    }

    @Test func aVersionOutsideTheTableHasTheNearestStore() {
        #expect(devices("android-5")[0].stores == devices("android-7")[0].stores)
        #expect(devices("ios-27")[0].stores == devices("ios-26")[0].stores.suffix(1))
    }

    @Test func sharesThatLeaveUsersOverKeepThem() {
        #expect([DeviceShare].percent(["android-13": 60, "android-14": 30]).last == DeviceShare(nil, share: 10))
        #expect([DeviceShare].percent(["android-13": 60, "android-14": 39.5]).count == 2)
    }

    @Test func theSharesOfDevicesThatAreLeftOutAreSpread() {
        let all = [DeviceShare].percent(["android-9": 50, "android-13": 10, "android-14": 40])
        #expect(all.keeping { $0.level > 28 }.map(\.share) == [20, 80])
    }

    @Test func theUsersOfAnOldVersionAreAllOnTheReleasesThatRunOnIt() {
        let app = [DeviceShare].percent(["android-9": 10, "android-13": 30, "android-14": 60])
        let mixes = app.spread(over: [(20, app), (80, app.keeping { $0.level > 28 })])
        #expect(mixes.map { $0.map { $0.share.map { ($0 * 100).rounded() } } } == [[5000, 1667, 3333], [3333, 6667]])
        #expect(app.spread(over: [(20, app), (80, app)]) == [app, app])
    }

    @Test func usersWhomNoReleaseRunsForAreNotDropped() {
        let app = [DeviceShare].percent(["android-13": 31, "android-14": 69])
        #expect(app.spread(over: [(100, app.keeping { $0.level > 33 })]) == [app])
    }

    @Test func aShareThatTheFiguresDoNotGiveIsUnknown() {
        let app = [DeviceShare].percent(["android-13": 20, "android-14": 80])
        let newer = app.keeping { $0.level > 33 }
        #expect(app.spread(over: [(20, app), (80, newer)])[0].map(\.share) == [100, nil])
        #expect(app.spread(over: [(nil, app), (80, newer)])[0].map(\.share) == [nil, nil])
    }
}
