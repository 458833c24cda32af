manifest = jsondecode(fileread('manifest.json'));
names = {'answer'};
file = fopen('predictions.jsonl', 'w');
for k = 1:numel(manifest.videos)
    video = manifest.videos(k).id;
    output = ['An answer for ' video];  % your system's output goes here
    fprintf(file, '{"video": %s, "%s": %s}\n', jsonencode(video), names{1}, jsonencode(output));
end
fclose(file);
