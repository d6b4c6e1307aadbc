extends Node
## What the tests share. They wait on the engine's own clock, so a busy machine only slows them.

var failures = 0


func check(holds, what):
	if not holds:
		failures += 1
		printerr("FAILED: ", what)


func until(condition, what):
	var deadline = Time.get_ticks_msec() + 30000
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	check(condition.call(), what)


func hear(seconds):
	for frame in 2:
		await get_tree().physics_frame
	var clock = Dalsegno.get_clock()
	var end = clock.rendered + seconds * clock.rate
	await until(func(): return Dalsegno.get_clock().heard >= end, "time passes")


## The RMS of a bus's left and right, once all changes have settled.
func level(bus = "master"):
	await hear(0.2)
	var tap = Dalsegno.tap(bus, 96000)
	await hear(0.1)
	var frames = tap.read()
	var power = Vector2.ZERO
	for frame in frames:
		power += frame * frame / frames.size()
	return Vector2(sqrt(power.x), sqrt(power.y))


func tone(hz):
	return PackedFloat32Array(range(4800).map(func(at): return 0.25 * sin(TAU * hz * at / 48000.0)))
