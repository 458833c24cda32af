manifest = jsondecode(fileread('manifest.json'));
classes = {'anger', 'fear', 'joy', 'relief', 'sadness'};
file = fopen('predictions.csv', 'w');
fprintf(file, 'video,label\n');
for k = 1:numel(manifest.videos)
    answer = classes{randi(numel(classes))};  % your system's answer goes here
    fprintf(file, '"%s","%s"\n', manifest.videos(k).id, answer);
end
fclose(file);
