manifest = jsondecode(fileread('manifest.json'));
columns = 50;
mkdir('au');
for k = 1:numel(manifest.videos)
    video = manifest.videos(k);
    % Your system's output goes here: one row per frame, and AU k in column k.
    output = rand(video.frames, columns);
    dlmwrite(fullfile('au', [video.id '-au.dat']), double(output > 0.5));
    % Optional, for 2AFC.
    dlmwrite(fullfile('au', [video.id '-au-scores.dat']), output, 'precision', 9);
end
zip('au.zip', 'au');
