/// EC keys whose private scalar is under 256, which anybody can guess. Such keys have been published as CA keys.
package enum TinyKeys {
    private static let prefixLength: Int = 8
    private static let prefixes: Set<[UInt8]> = Set(table.utf8.split { $0 <= UInt8(ascii: " ") }.map(Array.init))

    package static func contains(_ pin: Pin) -> Bool { prefixes.contains(Array(pin.base64.utf8.prefix(prefixLength))) }

    /// How the pins of the scalars 1 to 255 start, on P-256, P-384 and P-521. Working them out would add tens of
    /// milliseconds to every run. A test does, and compares.
    private static let table: String = """
        XNJS+wzo 3AzmM9vM K5hbrfG6 Pqs/ulAm 2vxBjrCC 4mYw0SM+ EQhmSc0+ hEkRGYXE 42Ff/zdH 8PagAD/Z Ia8RCqPq Br1w4LT8
        w3nyWNat UgOhmiqv 9tbMYOA8 Eom99zUX w+buBagR NBKo+PSt /Xw1+fI6 qnq69Mdp mlKyRSR2 BI6FYA8i 5ETp9dnp 0W37tAxs
        YhpwOs4j 5J6v8hda EzE1+N+y pVUASs9R 66byh3sX UXuuyUWm cTds/JEk sUMy112Y cs7hO/xf CsNHrryY BsmlQAB1 3Nq095yg
        LD66h27R W2iqD14R VjyiMHyg v+Z70b+h QIp/ekAQ 374S4tJm 6AzDqd/7 FRPUOKjM RO03CGty qXJNgVIW T/nRDo2q v/Fe8Cz9
        uDz5GIdg dDwe8wOA AFwaM2cG 7wKGvwaS 0Jh6l8Q0 e1lzjxtB MTdH9tu+ 6ESw7v29 5KjUQh1a fT+/USKn BEM0FKtE geHafUIJ
        Fx9HoGb+ uQc+JDaK mu/sktwC r4oue0nb PSPPlDgx I1EvIi/h gcGHZBrK FsuA3HeB gDkM5mC5 2mokRdvI Z6f4vWoc 6zIHH3Bn
        +QuLQ7yT 3z+4ECGB cmcAJZmW QoWpoJoa BUkEs5OZ CH4Mmmpk nADlq96W ct0LTd7v UGCxVspc 1j4TJvVI PtYHpDCR Z8E2XN+z
        Nwl8oFCA gyUCs8am +8tJrefz pAEwvdgZ H2EUdKKR ogzAHd9l Zb3eKvf6 wJa+l+Yd kfRt0q6q o+TPLpDN 2IBM4ezo lfJmJXGU
        kta7DUhT mU5agwT0 YsqQZUQV FelrgzLv NXXN6kvA Oa0AHJJ1 IwjWhEI5 29cYXhzd pU29fNiE MTanqOJL nkMvGN3K mQjXY+sk
        Z7OdfDOM LIcrMjmz CqKyNzZf zQ0XVYhF 8Xgp/ca2 dTTrnkbn Cxe4NtTt T+jyW9Do +m1HNv2J F1hvwaD0 B9onyLEI T6LnGCcw
        ra93oPRC Ny+jP5pn 2IZrkikG 1Yb2Dott rYZIi2h+ 7WH/HeIS DNhrNdq0 XRAEhYoi eYfPxEkn cbb2D+92 y45YVeEs izaTi1qU
        dF/+OlxF V5JsRaPu uoEDurxo 5z3luUeH ZF+ciCes hyLTQmSW 8rzkno+l iz7iMQW1 kKtXrXqN HvN96f8f rxzGw8Nm kmtFbgAz
        rxP+Ovl1 gbDZQk2S UiPy6eBX ZiL1yXvG 4ZN/cD67 nbVyeFTT 9qX5543r 5jHwZXwl AsIbEOBt AOWQLJCR wFHm1+n9 /OcrkjTL
        mSCK+Ywo D8JZVwwV Ofysbt/c XT0XpamY dIb1Qt6u Ztqj7UQC Jj6jV9Dr O64lO+YI no9d75Jw zOVWtBeh ZwH9rOkL dg884Vc7
        FFJiTWLg WAly2wdt mGQFnV28 cQrk4MMi se47mGtH yB406yPR uxPUj3sX LI8gjl5j ucqNX8VV 8lKRnO// NiufHYOp K1fl5rlG
        dDCT2WrD R+6dFAsz REjx97QJ c+RCE678 j5csloHb UTM8IRS6 IzM8e2i4 CYug/Llx X8FyHFwP j6Evbevu xrHTgfTe 6cKscqKl
        96Z7u84k Wa9eyA4E AAX4oRn3 TKyC0j0m SNNM923C 2Gv/kBWl q5e09TQR p4+Xddf7 Ssvs6OQq 4ri7pKwc /2kikzC1 F00aYhZh
        H043EihB mP/QhroR PTuKj+PX WMplCAcN +2HHvWyH I0c6WyMO 8BjBUDe7 6rwQRXbX T2riNc+o IQaXlgAX 1vNsR/lx zEHhpM9+
        28iV+/0L yvvR6P4F /CRwikon Llmnw0fQ HlE5QxrY NFBABVcu ZAulrnNd dn7ze6DA QGjT0E/p hMqn2NK1 NYh95g1Q UQIZgVIz
        2sjSeUR3 /t+oFSJU o0y2RCNC PQHwBrbT PYH/yFQf U/NXmOrZ 99AMhPhD TKoyzUKc CQ3Z5OH3 bk/EgmDy BjM0rF0b 8ywxokkz
        uXvpYOmX VB+YTdva 5ZPW26UH RstaqpH/ q+Hkl/Em jRuOV8x+ mk2yAYOB UB4hU3Un DzFnMR7X bZx0u9P9 vTyDpPWj pelvE9pO
        7jjQ0aLL mMZ2h5Jt EztWoTFq Kfj+dPOM 4EyqtSXP htXv85MS Y+zv7kMd 1M1CSEdj xpklld2E vabqP1Nj ExE8RZy1 SmsNjhOW
        Y7xNbiyy SLpcAHh+ sinlwF1B lmFt1Vtf uU9gPPtn V6lQaDFn 1L8Q6FsU 5IyXe6Uk 8kedI6VR huH0O9eT Yaule16x Y66CyZjY
        hBdGF6J4 lQkuCD+o IXsBEQcw hyXm0ykW SEdsmnyv QqOK0nic 08GfiLtC PmOeozrl zy9UjSDG ICt58opj e/wmiqAz ztlcgV7M
        pBFAJONd Kn7r5Lvj PQKMkwO2 xbty12P5 vfkID5W5 ZK6MmDQ/ At+CcUAc 6PMRlGVF 2q1/LgL9 btuVNKSp oUAKlNA2 auaGL22B
        UydJcaXK zs5YRBg0 CVYZoH5j ciiFyMcJ yS9LovEo SE8Ac+Nk 67c9pMFB Z5rilCbp H2bvEJRP G588sw1D XAZgorFk w5Pd63sY
        UYL5XYDB pf/RSEaN VE1rE8Kk ttVKshCS kdNB/Tyl pJ9oWTmq 0VzcywVo Hbm+2cO9 7E/6GtCs N+VHsH+u nhg0qSFs QGqRFTkR
        XrBi8rxH yHfQQVkl GOVYi4N9 EEtlIvPn HQqKPtHm BbYpg18k QFcZr/BW +KRVs/vO WYnkOP4A yd76to7x VusvKruM QhvPyler
        zNOXbhoE wzWDyqBp gLxjXPLY wFro1fh/ eAyzaK+8 qokb17FQ 1uJa+4al CT4labst tK62rh9H lWle0ITz 9Zot+Ysr dALxVSD1
        /iWhLhPk 4V5aQkyC FGb03XFa B2+og5y2 4r+4VcPX dI9g/Jkh 5rpYdiWb xWobrZ76 W6/zyGLS jNQ8mRwR YzZcqcEA gyvGc+4e
        Mzpxt5f4 01eNh7xq fjSMiFLz rgp85Dx1 /8QbfmnU Uhjrzg+E fx2exwOr 6AwSfw8d NgWbYXfl 4CVMf83C SWha40h/ /7FFNJ1H
        D3811shW OISHG0X8 M3zdvOBP jaqknx2y 4PqJrDqV yhUsqsaB HGOeM+pz q7Ul5BgR psE9++4b 8M0VD3U5 S1mI5oZN jnFi92/E
        Sejb4sMP v2bAugE3 FyKleOlF 2aZfmjpT MQBkIgG0 D0hUrZ0w kIg1XYJL dp/aZfEr Cx4RSlZr yDk4gCkm d+w+hZHl OpGFX78P
        Xr11mcW+ P3WQ5DjH RARXsKBZ hoQ9ClGF mz8J+NgZ WYbO1YSF ejjuMqRH wOqK/M6F RlICGnDr pVUdzaHC lIssNnbZ YHByyrLu
        oRfKpxlP Q7/6Gdbv 6+1kdcLC g2qCfeIn MqOYTOCS Z78KE6Yw fNlunXc/ vJz1kOsd MwYl2Ppn mSX2lT2L GUBB3r5A juGzERCw
        uHsRRuhl 8YWGMc2/ q/MaoTZ7 24EIfhOO 40nImMg4 dEopTByc HUTKagZ+ /GjB4o0L byfbiZRI Mo22cbIH aLRC1zBh vqhXpGW3
        ygZGZ5ht QeTfVMNJ +VCJgLdQ d1weY0iG ijGg1mFN lURr5UHZ BByvDVw3 SpyKPxHz m9wYhrcW rcrxFbLR 9tzbWWcH IDpz7HLi
        hVGVZ/EV OOR3c/oD ul5rq5FD 3erEML1H fDEjZDjT ketO2Bxc Sl4KUrJV QeX6rPeb cTUNR/JI /YZzwiXh zdKoyjrt CX4KOLeF
        cs1qid50 D5gJFqdS Oav7wpH9 luu0ua/U oonD+od0 CprNTfsS 8d+HytoJ 49hiO+aV +k2rr5AM bmzE8agL sUmAVdXP ub2tjr5o
        Vxyy6oZI eTyUVng8 xfN8FlUn uJxnuq0e 1ghfntZE +w4ZIbiJ 2A/U3Xd9 0DS4eSz1 /h7+MRwm 0Mokdjd1 B2uoR49i ADrHNWi3
        A8jHMzb5 z5VjQI34 XPS3BBXz CFXTpT90 Sd01PcK5 JgaicQXy 3Q/UnmAF fc2ICnDs i6FtvJmf 0T8+MfjF Bhj0Wh2s ksBj1n6P
        F8MtHIrm vGfVTFsR dcmlYpL9 7rHqZYyc KwJSdg/p 9rfRTaRh P+8lVSSf p3y+ozsL y2oEXHhn atVGC7S7 I61gb61P wm6nD1Ep
        i5iXCJIA M72kJgw2 ZTfy98Fw ZnB95gqx kByeYcaq i95ygOAB 3KoTk5Zj zQhCJ5mC MGG/rJK3 fSSGFqfB eTfsgnTa 5DQINZfm
        PkGhTDXk /f/1HQ/Z ohgU6IAh C0XORoEH xg8gF9O5 Mf/tsF3D 5OnAqppz bdZlGJVa jj9StE3i y3lWYPdA mCM5Jrk8 HGpfGr7o
        WvbGhVF2 q4aucINa vU4rt2MH L12VIXj/ xAKFcZ1n 0LdgyLGE S4zStpw3 J/ZEjwtL zUvdxTQ8 zNBC/wNi ALQmUcQ/ 47C+2C5k
        /9702uy1 nXFJCvmk Kr8824IL QcSJUkLD jX3x2bH1 70xANjM9 Sqpp/3J/ NEWXiRya qlyfUzHq 1R3pAne2 CMQteVWj gkOORYxW
        5VUThXWq u1pUfMi3 f9x1nZNh sVd6wU6r Xqx3xTZ7 FfxJ7khE zyVY20XD OrjnYO7+ L+srKHI9 XXEnPHty Zhde2BjF IL7CLLvE
        /M24Af+y XUS5yU8m R0PT8Gs2 OiHgPnHc ZeCs3UCB y2XVKzTQ n2kA5Ueq vdlYIWOC SCSjfTh/ 8jmIWA1A ggPCBcDu 5765Lk2Z
        7CjT8sJj iQs7B92A nNTbm0O0 c2Dw+3Pk eIUG5a2s hUjTtUMt egeF8hTv a0neguys 9Xj5hO4E oYojar1f 7a5Vu7DI 6sdv0wUM
        XbqbWYHT kS610S/L uF12wIFE Bf7/DO7O HW5psxoS 5QrE/Tfd ApDF64GW PtjuAW52 b8CDE4BA Bmu4MZYU +bUkvjgy 8bGMu0JU
        sxOBmJNu PgQ10k8I fy5XDyOx xWM/co5u jznGMAmr muo+5VmI Txxwj+Or me+6QWv9 4UpWc9l3 Ka1D37Qe +se4cp/X W/yRmQCE
        bknDEqW2 4d/zDVbc PHkJw33s fq5r7lda ndVJFr3P h7bIXxg+ R9gy7pIq KUIU5wyw f8h93BDS SJ23aTfv 0Lt5C4kK N6f0gYo8
        xbpzqYRq +sv5csTQ vfoBsw36 rTylCDyZ kjwWCN1+ MSQqVrmI UiwbMav4 +A2ZYOAp 181KKxd7 jhtIuAzT ZL1SHJej Hgo8npK+
        s/HFH9bW QBoJGda1 RJaQWXGL DYKbjOda Lp/hEkJR V+dqMT/B XNuotSiV mNfbQ1NH pdTGMbj+ BDfdDV2S 494ELrmr fxb+PEVK
        uHe17ZFB 003wWt5M 1+997eHF 36qBL7RD hh+Uwm3m PYwAzV74 6z7Rbxd1 pT23wtNk wi+zgRBK RuZkN26R VUEd9Hsq H9Lz1bW8
        I1eiGuvv 3TNmiOa2 jJ85guRg P+HxtJdW qPK9giGP voryV40q rfol75ib DVvBDGnQ NEinamz3 7dJI7UQH G8oHVb1T H/Meo+bL
        acJ5GSLB /8TqCpva AoVLf1pB iSQ7NdcK TFfOfsGs 6HnZuuIH VXKqK7eE nrLPQVxu Vq4bwXIy QO9UQtMw eIDFSfmE w7xYX9hb
        S1++YT4M 5P+Ng9Ch gJP7yuhW M6XP7ylM 8dfSp7xB 0ONE3arI B8sjoGVD 7ppYH4a+ rDWMmQt9 pfCQxbei vu4/shLB 2bkkuPpg
        SJHldmtd kiltsz+W WP8VZ7q/ 3STlI+02 QpQiFJkc gvH3EvOJ /prrSKs2 ib7BUaJF J3pniRfO DqPDACrQ eq31Lma4 pb7odGEr
        sfEO+L9a 1v2PNNoy KLf65TqC q2gKdXIY CunG3rPH vDbHGjjp ZDPO0XmC PWgQyDmS 1sGzkWrs zO1J2qch ZJvygWOy aeDaTbJD
        /9soCE2O A/0KfSY9 dLj4Smvx zpq/nAEa tcbK+JUR bXscOaIr 7UXsFn7S 7n1LolNy 1Pu0EWPa yfm6m0Cz zXUOLtq9 jrAMxcIM
        1hhGt3FY vtmQPHnn e8p5AGXP oB0i5ItN k+EIbwKM vtAwu/Oy WZSJdyeW sZ7HJbLY deZfhVxs MoKR2Pok AzfKjZG1 BMpxmY95
        HbBc+uYC SGhVG/gX QkZFQAqU h363m9e8 84Rg3E2+ fXOs5+cE xvjcDvTb tHHpEU4U t914Ct++ 79D/5Z4x 7uUBBl+c BkKb48Ug
        TfHQDtv6 Y04oLvuQ neyKN/n3 ZICbkOox SyAmKttK z/xHXJz4 lF9WBF7X vsOYtPJh 3fEVmWop
        """
}
