extends SceneTree
## Fails unless raw frames from Godot are those of a WAV file, from the first sound on.

## Godot's mixer slides each stream's volume from 1 to 1, which can move the last bit.
const TOLERANCE = 2e-7


func _from_first_sound(samples):
	var start = 0
	while absf(samples[start]) < 0.001:
		start += 1
	return samples.slice(start)


func _init():
	var files = OS.get_cmdline_user_args()
	var heard = _from_first_sound(FileAccess.get_file_as_bytes(files[0]).to_float32_array())
	var wav = FileAccess.get_file_as_bytes(files[1])
	var data = wav.slice(0, 200).hex_encode().find("data".to_ascii_buffer().hex_encode()) / 2 + 8
	var rendered = _from_first_sound(wav.slice(data).to_float32_array())
	var count = mini(heard.size(), rendered.size())
	var worst = 0.0
	for at in count:
		worst = maxf(worst, absf(heard[at] - rendered[at]))
	print("%.1f s differ by at most %s" % [count / 96000.0, String.num_scientific(worst)])
	quit(0 if count > 4 * 96000 and worst <= TOLERANCE else 1)
