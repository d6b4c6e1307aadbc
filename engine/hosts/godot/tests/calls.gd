extends "res://tests/checks.gd"
## The singleton's calls that the demo does not make.


func run():
	await _sounds()
	await _music()
	await _outside_audio()
	await _refusals()


func _loudest_hz(tap):
	await hear(0.3)
	var bins = Array(tap.get_spectrum(1024))
	return bins.find(bins.max()) * 24000.0 / 1024


func _sounds():
	var tap = Dalsegno.tap("ui", 96000)
	Dalsegno.load_samples("plain", tone(1500), 48000, 1, {bus = "ui"})
	var sound = Dalsegno.play("plain", {loop = true, pitch = 12, pan = -1, fade = "20 ms"})
	check(await _loudest_hz(tap) == 3000, "a play has its pitch")
	sound.control("pitch", -12)
	check(await _loudest_hz(tap) == 750, "a sound's pitch can be changed")
	var loud = await level("ui")
	check(loud.y < 0.001 and is_equal_approx(sound.get_length(), 0.1), "it has its pan and length")
	Dalsegno.set_bus("ui", "gain", -20)
	check(absf((await level("ui")).x / loud.x - 0.1) < 0.005, "a bus has its gain")
	check(Dalsegno.get_sound(sound.get_handle()) == sound, "a handle leads to its sound")
	sound.stop()
	await sound.finished

	var frame = Dalsegno.get_clock().rendered + 48001
	Dalsegno.batch(func(): Dalsegno.play("plain"), frame)
	check((await Dalsegno.sound_started).frame == frame, "a batch lands on its frame")


func _music():
	Dalsegno.set_register("location", "river")
	check(Dalsegno.get_register("location") == 1, "a register takes the names of its values")
	Dalsegno.set_register("location", 0)
	Dalsegno.report_notes(10)
	Dalsegno.measure_loudness()
	Dalsegno.start("main")
	check((await Dalsegno.note_on).channel == 10, "a channel's notes are reported")
	var forecast = Dalsegno.forecast(3.0)
	await until(forecast.is_ready, "a forecast is made")
	var bars = forecast.get_events().filter(func(event): return event.kind == "bar")
	var bar = await Dalsegno.bar
	check(bars.any(func(event): return event.frame == bar.frame), "the forecast comes true")
	check(Dalsegno.get_loudness().momentary > -40, "loudness is measured")
	Dalsegno.switch_to("river", {on = "beat", fade = "1/2 beat"})
	check((await Dalsegno.sequence_started).name == "river", "the game can switch")
	var names = Dalsegno.list("demo").filter(func(it): return it.kind == "value")
	check(names.map(func(it): return it.name) == ["jungle", "river", "cave"], "a bank is listed")
	Dalsegno.stop("main")


func _outside_audio():
	var tap = Dalsegno.tap("ambience", 96000)
	var feed = Dalsegno.load_feed("radio", 48000, 1, 480000, {bus = "ambience"})
	while feed.write(tone(6000)) > 0:
		pass
	Dalsegno.play("radio")
	check(await _loudest_hz(tap) == 6000 and feed.get_fill() < 480000, "a feed plays")
	check(Dalsegno.unload("radio") == OK, "a feed can be unloaded")


## The check expects just these in the output.
func _refusals():
	check(Dalsegno.start("absent") == ERR_DOES_NOT_EXIST, "an unknown name is refused")
	check(Dalsegno.stop("main", "absent") == ERR_INVALID_PARAMETER, "so is a wrong time")
	check(Dalsegno.set_register("absent", 1) == ERR_DOES_NOT_EXIST, "and an unknown register")
	await Dalsegno.play("hit", {absent = 1}).finished
