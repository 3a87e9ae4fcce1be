/// No state is told by colour alone: each has a sign and a word.
let dashboardStyle: String = #"""
    :root {
      --page: #f3f5f8; --panel: #fff; --line: #dde2ea; --ink: #17202e; --soft: #586579; --accent: #2458d3;
      --ok: #116b3f; --ok-back: #e3f5ea; --bad: #b3202c; --bad-back: #fde8e9; --warn: #855400; --warn-back: #fdf1d6;
    }
    @media (prefers-color-scheme: dark) { :root {
      --page: #0d1219; --panel: #161d27; --line: #293443; --ink: #e7ecf3; --soft: #98a6ba; --accent: #86abff;
      --ok: #63d99a; --ok-back: #12301f; --bad: #ff9099; --bad-back: #3d161b; --warn: #f3c563; --warn-back: #352a0e;
    } }
    * { box-sizing: border-box; }
    body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; }
    header, footer, main { max-width: 1500px; margin: auto; padding: 14px 24px; }
    header { display: flex; flex-wrap: wrap; gap: 6px 28px; align-items: baseline; }
    main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; padding-top: 0; }
    a, button.link { color: var(--accent); text-decoration: none; }
    nav { display: flex; gap: 18px; flex: 1; }
    nav a, #age, footer, small, dt, .soft { color: var(--soft); }
    h1, h2, h3, p, dl, dd, ol { margin: 0; padding: 0; }
    h1, p, dd, li, code { overflow-wrap: anywhere; }
    h2 { font-size: 17px; } h3 { font-size: 14px; margin: 12px 0 6px; }
    code { font: 12px ui-monospace, monospace; }
    small { display: block; font-size: 12px; font-weight: 400; }
    .brand { font-size: 20px; letter-spacing: -.02em; }
    .ok, .p { --tone: var(--ok); --back: var(--ok-back); }
    .critical, .r { --tone: var(--bad); --back: var(--bad-back); }
    .warning, .unknown, .u { --tone: var(--warn); --back: var(--warn-back); }
    .info, .n { --tone: var(--soft); --back: var(--page); }
    #stale { padding: 12px 24px; margin-bottom: 16px; background: var(--warn); color: var(--panel); font-weight: 700; }
    body.stale main { filter: grayscale(1); opacity: .75; }
    .panel, .card { background: var(--panel); border: 1px solid var(--line); border-radius: 12px; padding: 18px 20px; }
    #summary { display: grid; grid-template-columns: 3fr 2fr; gap: 16px; }
    .card { border-left: 6px solid var(--tone); background: var(--back); }
    .card h1, .card .big { font-size: clamp(20px, 2vw, 30px); line-height: 1.2; font-weight: 700; color: var(--tone); }
    .card h1, .card .big { margin: 6px 0 8px; }
    .eyebrow { font-size: 12px; font-weight: 700; letter-spacing: .07em; text-transform: uppercase; color: var(--soft); }
    .figures { display: flex; flex-wrap: wrap; gap: 4px 26px; margin-top: 12px; color: var(--soft); }
    .figures b { font-size: 20px; color: var(--ink); }
    .pair { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 16px; align-items: start; }
    .bar { display: flex; flex-wrap: wrap; gap: 10px; align-items: center; margin-bottom: 10px; }
    .bar h2 { flex: 1; white-space: nowrap; }
    input, select, button { font: inherit; color: inherit; }
    input[type=search], select, button { padding: 5px 10px; border: 1px solid var(--line); border-radius: 8px; }
    input[type=search], select, button { background: var(--panel); }
    button { cursor: pointer; } button.link { border: 0; padding: 0; background: none; text-align: left; font-weight: 600; }
    .scroll { overflow-x: auto; }
    table { width: 100%; border-collapse: collapse; }
    th, td { padding: 6px 10px; border-top: 1px solid var(--line); text-align: left; }
    thead th { border: 0; vertical-align: bottom; font-size: 13px; }
    .matrix > * > tr > *, .nowrap { white-space: nowrap; }
    .matrix > * > tr > th:first-child { position: sticky; left: 0; background: var(--panel); }
    .matrix > tbody > .detail > td { white-space: normal; background: var(--page); padding: 4px 16px 16px; }
    .tag { display: inline-block; padding: 1px 9px; border-radius: 99px; font-size: 13px; font-weight: 600; }
    .tag { color: var(--tone); background: var(--back); white-space: nowrap; }
    .tag.r, .tag.critical { color: var(--panel); background: var(--tone); }
    .tag.n { background: none; font-weight: 400; }
    .share { height: 4px; max-width: 90px; margin-top: 3px; border-radius: 2px; background: var(--line); }
    .share div { height: 100%; border-radius: 2px; background: var(--accent); }
    .chain { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin-bottom: 6px; }
    .link-card { width: 250px; padding: 8px 12px; border: 1px solid var(--line); border-radius: 10px; }
    .link-card { background: var(--panel); align-self: stretch; }
    .link-card.hit { border: 2px solid var(--ok); } .link-card.apart { border-style: dashed; }
    .link-card .tag { white-space: normal; margin-top: 4px; }
    .detail table { width: auto; }
    article { padding: 12px 0; border-top: 1px solid var(--line); } h2 + article, h2 + ol, h2 + div { margin-top: 10px; }
    article p { font-weight: 600; }
    dl { display: grid; grid-template-columns: 62px minmax(0, 1fr); gap: 2px 8px; margin-top: 6px; font-size: 14px; }
    .timeline { list-style: none; margin-left: 6px; border-left: 2px solid var(--line); }
    .timeline li { position: relative; padding: 0 0 14px 18px; }
    .timeline li::before { content: ""; position: absolute; left: -7px; top: 5px; width: 12px; height: 12px; }
    .timeline li::before { border-radius: 50%; background: var(--tone); }
    .toll { color: var(--tone); font-weight: 600; }
    .more { display: flex; gap: 12px; align-items: center; margin-top: 10px; color: var(--soft); }
    @media (max-width: 860px) {
      header, footer, main { padding-inline: 12px; } .panel, .card { padding: 14px; }
      #summary, .pair { grid-template-columns: minmax(0, 1fr); }
      .matrix > * > tr > th:first-child { white-space: normal; min-width: 190px; font-size: 12px; }
      .detail > td > div { position: sticky; left: 0; max-width: calc(100vw - 90px); }
    }
    """#
