# A seed for the reader of DEX files: a pin's constructor, and a caller with a loop, a switch and a static field.
.class public final LA;
.super Ljava/lang/Object;
.field static final H:Ljava/lang/String; = "a.test"
.field static final P:[Ljava/lang/String;

.method static constructor <clinit>()V
    .registers 1
    const-string v0, "sha256/PIN"
    filled-new-array {v0, v0}, [Ljava/lang/String;
    move-result-object v0
    sput-object v0, LA;->P:[Ljava/lang/String;
    return-void
.end method

.method constructor <init>(Ljava/lang/String;Ljava/lang/String;)V
    .registers 4
    const-string v0, "pins must start with"
    return-void
.end method

.method static make(I)V
    .registers 7
    new-instance v4, Ljava/util/ArrayList;
    invoke-direct {v4}, Ljava/util/ArrayList;-><init>()V
    sget-object v5, LA;->P:[Ljava/lang/String;
    const/4 v0, 0
    :next
    packed-switch p0, :cases
    array-length v1, v5
    if-ge v0, v1, :done
    aget-object v1, v5, v0
    sget-object v3, LA;->H:Ljava/lang/String;
    new-instance v2, LA;
    invoke-direct {v2, v3, v1}, LA;-><init>(Ljava/lang/String;Ljava/lang/String;)V
    invoke-interface {v4, v2}, Ljava/util/List;->add(Ljava/lang/Object;)Z
    add-int/lit8 v0, v0, 1
    goto :next
    :done
    return-void
    :cases
    .packed-switch 0
        :done
    .end packed-switch
.end method
