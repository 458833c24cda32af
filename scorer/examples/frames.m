manifest = jsondecode(fileread('manifest.json'));
names = {'valence', 'arousal'};
choices = {{'-1', '1'}, {'-1', '1'}};
file = fopen('predictions.csv', 'w');
fprintf(file, 'video,frame,%s\n', strjoin(names, ','));
for k = 1:numel(manifest.videos)
    video = manifest.videos(k);
    % Frames count from 1, unless the manifest lists the stretches that are asked for.
    stretches = [1, video.frames];
    if isfield(video, 'numbers'), stretches = video.numbers; end
    for stretch = stretches'
        for frame = stretch(1):stretch(2)
            output = cellfun(@(own) own(randi(numel(own))), choices);  % your system's output goes here
            fprintf(file, '"%s",%d,%s\n', video.id, frame, strjoin(output, ','));
        end
    end
end
fclose(file);
