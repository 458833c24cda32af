manifest = jsondecode(fileread('manifest.json'));
mkdir('au'); mkdir('emotion');
for k = 1:numel(manifest.videos)
    video = manifest.videos(k);
    % Your system's output goes here: one row per frame, and AU k in column k.
    output = rand(video.frames, 50);
    dlmwrite(fullfile('au', [video.id '-au.dat']), double(output > 0.5));
    % Optional, for 2AFC.
    dlmwrite(fullfile('au', [video.id '-au-scores.dat']), output, 'precision', 9);

    % Emotions: one word per video.
    file = fopen(fullfile('emotion', [video.id '-emotion.dat']), 'w');
    fprintf(file, '%s\n', 'joy');
    fclose(file);
end
zip('au.zip', 'au');
zip('emotion.zip', 'emotion');
